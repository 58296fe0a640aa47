//! Short hunts with fixed seeds.

mod recording;
mod seeded;
