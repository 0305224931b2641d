"""The benchmark. test/bench/run starts it, and docs/performance.md gives the method."""
