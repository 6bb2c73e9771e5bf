"""What sells together: families of products, and the links between families."""
