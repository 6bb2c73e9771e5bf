"""What the plan for a shop shows: its segments, bundles and offers."""
