//! The ECS, through its public API.

mod floats;
mod history;
mod queries;
mod systems;

use tickwind_ecs::Component;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Health(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Speed {
    metres: f32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Frozen;
