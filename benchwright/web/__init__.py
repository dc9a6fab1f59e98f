"""The pages that `serve` hosts. They draw what the layers below find, and decide nothing."""
