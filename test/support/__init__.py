"""What the tests share: the thing under test, ways to drive it, and references."""
