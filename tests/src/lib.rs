//! What the end-to-end tests share: a scripted model, and a scratch place to run the real programs in.

pub mod model;
mod rig;
mod running;
mod served;

pub use rig::{Rig, program};
pub use running::{Ended, Invocation, Running, until};
pub use served::Served;
