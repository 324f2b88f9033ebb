"""Mean passage times, and the limit in which the linear theory of escape is exact."""
