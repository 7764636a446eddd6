//! Models, sprite sheets, prefabs and animation. Nothing here needs a GPU or a DOM.
//!
//! Whatever the file, what comes out follows glTF's conventions: right-handed, +Y up,
//! counter-clockwise front faces, and texture coordinates that start at the top left.
//!
//! ```no_run
//! use tickwind_assets::{Cursor, Model};
//!
//! let fox = Model::open("Fox.glb")?;
//! let mut cursor = Cursor::default();
//! cursor.play(fox.clip("Run")?);
//! cursor.advance(&fox, 0.25);
//! let (vertices, triangles) = fox.flatten(&cursor.pose(&fox));
//! # Ok::<(), tickwind_assets::Error>(())
//! ```

mod animation;
mod error;
mod files;
mod graft;
mod image;
mod material;
mod mesh;
mod model;
mod packed;
mod placed;
#[cfg(feature = "prefabs")]
mod prefabs;
mod read;
mod sheet;
mod transform;

pub use animation::{
    Channel, Clip, ClipEvent, ClipId, Clips, Cursor, FrameAnimator, FrameMode, Interpolation,
    Marker, Mask, ModelPose, Play, Property, Repeat, RootBone,
};
pub use error::Error;
pub use files::{Files, Folder};
pub use image::Image;
pub use material::{AlphaMode, Material, Texture, UvTransform, Wrap};
pub use mesh::{Mesh, MorphTarget};
pub use model::{
    GltfPhysics, Instance, Light, LightKind, Model, Node, Projection, Sequence, Skin, Timeline,
};
#[cfg(all(feature = "prefabs", target_arch = "wasm32"))]
pub use prefabs::download;
#[cfg(feature = "prefabs")]
pub use prefabs::{Hitbox, Loaded, Look, Part, Prefab, PrefabId, Prefabs, Progress, Volume};
pub use read::{Asset, Limits, read_json};
pub use sheet::{Grid, SpriteClip, SpriteFrame, SpriteSheet};
pub use transform::Transform;
