//! What a game may need from the engine's other crates, beyond the prelude. Each of those crates
//! has more, for whoever uses it alone.

/// Models, clips, sprite sheets and prefabs.
pub mod assets {
    pub use tickwind_assets::{
        AlphaMode, Asset, Channel, Clip, ClipEvent, ClipId, Clips, Cursor, Error, Files, Folder,
        FrameAnimator, FrameMode, Grid, Hitbox, Image, Instance, Interpolation, Light, LightKind,
        Limits, Loaded, Look, Marker, Mask, Material, Mesh, Model, ModelPose, MorphTarget, Node,
        Part, Play, Prefab, PrefabId, Prefabs, Progress, Projection, Property, Repeat, RootBone,
        Skin, SpriteClip, SpriteFrame, SpriteSheet, Texture, Transform, UvTransform, Volume, Wrap,
    };
}

/// Entities, components and queries.
pub mod ecs {
    #[doc(hidden)]
    pub use tickwind_ecs::link_component;
    pub use tickwind_ecs::wire;
    pub use tickwind_ecs::{
        Bundle, Component, Descriptor, Difference, Entity, Fetch, Image, LoadError, Mut, Parent,
        Query, ReadOnly, RewindError, Schedule, Tag, Tick, View, World,
    };
}

/// Wind.
pub mod fluid {
    pub use tickwind_fluid::{Error, Settings, Source, Wind};
}

/// Vectors, poses, rays, splines, and functions that give the same bits everywhere.
pub mod math {
    pub use tickwind_math::{
        DVec3, Digest, Mat3, Mat4, Pose, Quat, Ray, Ray2, Rng, Spline, Vec2, Vec3, Vec4, dvec3,
        glam, portable, vec2, vec3,
    };
}

/// Flat maps and navigation meshes.
pub mod nav {
    pub use tickwind_nav::{
        Agent, Area, Baking, Error, Link, LinkKind, Map, Mover, NavMesh, NoPath, Outline, Path,
    };
    pub use tickwind_plugins::{AtLink, Crossing, NavAgent, NavLink, Progress};
}

/// Servers, clients, their settings and tokens.
pub mod net {
    pub use tickwind_net::{
        AlwaysPredicted, AlwaysVisible, Cause, Client, ClientEvent, ClientSettings, ClientStats,
        Connection, ConnectionLimits, Correction, Download, Fate, Fetch, GuestKey, Interest,
        Journey, KeySet, MAIN_ROOM, MAX_DATAGRAM, PayloadId, PeerId, PlayerStats, Server,
        ServerEvent, ServerSettings, Status, Team, TeamOnly, Transmit, Violation, Zone,
        check_room_name, plain_text, reason, sign_token,
    };
}

/// The physics world beneath a game's bodies.
pub mod physics {
    pub use tickwind_physics::{
        Axis, Balance, BodyDef, BodyId, BodyKind, BodyRef, Character, CharacterMove,
        CharacterState, Combine, ContactEdit, ContactInfo, Error, Event, Filter, Frames, Hit,
        IslandState, JointDef, JointId, JointRef, Lanes, MassProperties, Material, Motor, Query,
        Result, Settings, Shape, ShapeKind, Spring, World, catalogue,
    };
}

/// The tick, what plugins are written with, and the types of the default ones.
pub mod sim {
    pub use tickwind_plugins::{
        Abilities, Animated, Animation, Animator, Athlete, Beam, Crouch, Fan, Figure, Gait, Ik,
        IkTarget, Jump, Lamp, Leap, Mantle, Moment, Obstacle, OnBone, Picked, Plane, Probes,
        Puppet, PuppetBone, Route, Sail, Scene, Slide, SpawnPoint, Viewfinder, WallJump, WallRun,
        Weather,
    };
    pub use tickwind_sim::{
        Account, AssetError, Assets, Audience, Authority, Axis, Body, BodyKind, Broke, Character,
        Collider, Combine, ComponentInfo, Contact, Declaration, Desync, Divide, Due, Encoder,
        Fetched, Filter, Force, Geometry, Hit, HostRequest, Impact, Joint, JointTargets, Message,
        ModelId, Observer, Order, Outgoing, Owner, Pacer, PackId, Packed, Phase, Piece, Pieces,
        Plain, Player, PlayerId, PluginState, Predicted, Rate, Registry, RegistryError, Remote,
        Role, Rules, Seed, Share, Simulation, Surface, Surfaces, Teleports, To, Touch, Velocity,
        Viewpoint, Walker, WantedPack, blend, files,
    };
}

/// What [`Keep::with_store`](crate::Keep::with_store) works with, and stores themselves, for tools.
pub mod store {
    pub use tickwind_host::{read_profile, read_value};
    #[cfg(not(target_arch = "wasm32"))]
    pub use tickwind_store::Location;
    pub use tickwind_store::{
        Ban, Error, Key, Kind, Listing, PlayerData, Rank, Record, Result, Scoring, Settings, Store,
        Transaction,
    };
}

/// Links, real and simulated.
pub mod transport {
    pub use tickwind_transport::{
        Closed, Conditions, ConnectOptions, Error, Link, MemoryLink, NetworkLink, Simulated,
        Transport, connect, connect_with, memory_pair,
    };
    #[cfg(not(target_arch = "wasm32"))]
    pub use tickwind_transport::{Host, HostLimits, HostOptions, PackRoute, Route, Tls};
}

/// Widgets, their theme, and the tree that they make.
pub mod ui {
    pub use tickwind_ui::{
        Act, Align, Geometry, Interface, KeyPress, Layer, Layout, Node, Paint, Place, Role, Slider,
        Theme, Tree, Ui, Widget, WidgetId,
    };
}

/// What frames draw and play, and what players press.
pub mod view {
    pub use tickwind_input::{
        Action, Binding, Bindings, BindingsError, Button, Devices, Fly, Follow, Gaze, InputEvent,
        Key, Menu, MouseButton, Orbit, PadButton, PadStick, Scrubber, TouchControls,
    };
    pub use tickwind_view::{
        Anchor, Bus, CLOCKS, Camera, Census, CensusRow, Color, Compute, Decal, Detail, Drawing,
        Emitter, Environment, Facing, Film, Finish, Font, GpuBuffer, Hud, HudItem, InstanceId, Job,
        Label, Lens, Lighting, Line, Lines, Material, Mesh, MeshId, Model, ModelPose, Motion,
        Outline, Panel, Particle, ParticleBlend, ParticleForm, ParticleTexture, Particles, Pick,
        Picture, Placement, PointLight, PopulationId, Promise, Puff, RawBuffer, Readback, Rect,
        Shader, Sheet, Sound, SoundClip, Sounds, Spout, SpriteStyle, Stage, Style, Swarm, Text,
        View, primitives,
    };
}
