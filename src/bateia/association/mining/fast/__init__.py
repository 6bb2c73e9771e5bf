"""The default miner, which is built for speed."""
