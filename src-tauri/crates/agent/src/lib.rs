//! The loop, its context, the gate and the tools.
