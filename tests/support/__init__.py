"""What the tests and the benchmark share: throwaway servers, and a Nuntius to drive."""
