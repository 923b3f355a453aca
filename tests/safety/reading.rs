//! Files that are mistyped, oddly encoded or too large.
