"""What survey answers mean: ordered answers, tick boxes, raters and weights."""
