"""The gateway for every outside call, and the chat models behind it."""
