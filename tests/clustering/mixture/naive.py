"""A slow, obvious twin of the mixture's EM. It imports nothing from Bateia."""

import numpy as np
from scipy.special import entr, logsumexp
from scipy.stats import multivariate_normal


def floor(column):
    return np.median(np.diff(np.unique(column))) ** 2 / 4 + column.var() / 100


def gaussians(numbers, memberships, form):
    """Each group's mean and covariance."""
    (rows, width), sizes = numbers.shape, memberships.sum(axis=0)
    means = memberships.T @ numbers / sizes[:, None]
    scatters = [
        (numbers - mean).T @ ((numbers - mean) * weights[:, None])
        for mean, weights in zip(means, memberships.T, strict=True)
    ]
    pooled = sum(scatters) / rows
    if form.startswith("tied"):
        shrinkage = width / (width + rows / len(sizes))
        covariances = [(1 - shrinkage) * pooled + shrinkage * np.diag(np.diag(pooled))] * len(sizes)
    else:
        lent = width + 2 if form == "full" else 5
        pairs = zip(scatters, sizes, strict=True)
        covariances = [(scatter + lent * pooled) / (size + lent) for scatter, size in pairs]
    if form.endswith("diag"):
        covariances = [np.diag(np.diag(covariance)) for covariance in covariances]
    floors = np.diag([floor(column) for column in numbers.T])
    return [(mean, own + floors) for mean, own in zip(means, covariances, strict=True)]


def category_scores(codes, memberships):
    """The log-probability of each row's category in each group. A blank, coded -1, gets 0."""
    scores = np.zeros_like(memberships)
    known = codes >= 0
    for code in set(codes[known]):
        count = memberships[codes == code].sum(axis=0) + 2 * np.mean(codes[known] == code)
        scores[codes == code] = np.log(count / (memberships[known].sum(axis=0) + 2))
    return scores


def em(numbers, categories, labels, form, iterations):
    """The memberships, the log-likelihood and the mean entropy."""
    memberships = np.eye(labels.max() + 1)[labels]
    for _ in range(iterations):
        scores = np.log(memberships.mean(axis=0)) + np.zeros_like(memberships)
        if numbers.size:
            for group, (mean, covariance) in enumerate(gaussians(numbers, memberships, form)):
                scores[:, group] += multivariate_normal(mean, covariance).logpdf(numbers)
        for codes in categories:
            scores += category_scores(codes, memberships)
        likelihoods = logsumexp(scores, axis=1, keepdims=True)
        memberships = np.exp(scores - likelihoods)
    return memberships, likelihoods.sum(), entr(memberships).sum(axis=1).mean()
