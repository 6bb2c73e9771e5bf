"""Mixtures of Gaussian numbers and multinomial categories, fitted by EM."""
