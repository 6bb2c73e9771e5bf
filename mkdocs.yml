site_name: Bateia
site_description: Clustering and association rules that explain themselves
# Pages link to files, so that the site also opens from a folder, with no server.
use_directory_urls: false
hooks: [docs/hooks.py]
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false # the reader's own fonts, so that nothing is fetched
  palette: { primary: white, accent: blue }
  features: [content.code.copy, navigation.footer, navigation.tabs, navigation.sections]
extra_css: [site.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # Keeps accents in anchors, as code hosts do.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/install.md
      - tutorials/first-project.md
      - tutorials/segments.md
      - tutorials/store.md
      - tutorials/sales.md
  - How-to guides:
      - Your data:
          - how-to/data/files.md
          - how-to/data/orders.md
          - how-to/data/writing.md
      - Groups:
          - how-to/groups/groups.md
          - how-to/groups/explanations.md
          - how-to/groups/outcomes.md
          - how-to/groups/scores.md
          - how-to/groups/names.md
          - how-to/groups/drift.md
          - how-to/groups/surveys.md
          - how-to/groups/scikit-learn.md
      - Rules and sales:
          - how-to/rules/sales.md
          - how-to/rules/rules.md
          - how-to/rules/tables.md
          - how-to/rules/itemsets.md
          - how-to/rules/bundles.md
          - how-to/rules/rules-by-group.md
          - how-to/rules/rules-over-time.md
          - how-to/rules/recommender.md
          - how-to/rules/next-order.md
          - how-to/rules/mlxtend.md
      - Showing results:
          - how-to/showing/report.md
          - how-to/showing/page-of-rules.md
          - how-to/showing/plots.md
          - how-to/showing/notebooks.md
      - Putting a model to work:
          - how-to/deploying/models.md
          - how-to/deploying/sql.md
          - how-to/deploying/serving.md
          - how-to/deploying/scale-out.md
  - How it works:
      - Your data:
          - how-it-works/data/reading.md
          - how-it-works/data/preparation.md
          - how-it-works/data/orders.md
          - how-it-works/data/writing.md
      - Groups:
          - how-it-works/groups/choosing.md
          - how-it-works/groups/verdict.md
          - how-it-works/groups/methods.md
          - how-it-works/groups/explanations.md
          - how-it-works/groups/scores.md
          - how-it-works/groups/drift.md
          - how-it-works/groups/surveys.md
      - Rules:
          - how-it-works/rules/measures.md
          - how-it-works/rules/test.md
          - how-it-works/rules/miners.md
          - how-it-works/rules/trends.md
          - how-it-works/rules/by-group.md
          - how-it-works/rules/bundles.md
          - how-it-works/rules/recommender.md
          - how-it-works/rules/sales.md
      - Models at work:
          - how-it-works/deploying/new-rows.md
          - how-it-works/deploying/scale-out.md
      - The software:
          - benchmarks.md
          - architecture.md
  - Reference:
      - reference/glossary.md
      - reference/commands.md
      - Python:
          - reference/python/groups.md
          - reference/python/rules.md
          - reference/python/common.md
          - reference/python/scikit-learn.md
          - reference/python/mlxtend.md
      - reference/limits.md
      - reference/model-file.md
  - Em português:
      - pt/install.md
      - pt/first-project.md
      - pt/segments.md
      - pt/store.md
      - pt/sales.md
