//! Holds every claim of the checker to a brute force that uses no reduction, on random stories.
