//! End-to-end tests and their scripted model.

pub mod model;
