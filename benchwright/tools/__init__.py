"""The AI tools: generator, modifier, augmenter and validator."""
