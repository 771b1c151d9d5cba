//! The tiller command.
