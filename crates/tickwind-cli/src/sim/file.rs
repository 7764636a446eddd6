//! The scene file, as it is written.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use std::io::Read;
use std::path::Path;

/// Far above any scene that is worth writing as text.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene object")]
pub struct SceneFile {
    pub ticks: f64,
    pub rate: Option<f32>,
    pub gravity: Option<[f32; 3]>,
    #[serde(default)]
    pub bodies: Vec<Body>,
    #[serde(default)]
    pub joints: Vec<Joint>,
    #[serde(default)]
    pub characters: Vec<Character>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a body object")]
pub struct Body {
    pub name: Option<String>,
    #[serde(default)]
    pub kind: Kind,
    pub shape: Shape,
    #[serde(default)]
    pub position: [f64; 3],
    pub rotation: Option<[f32; 4]>,
    #[serde(default)]
    pub velocity: [f32; 3],
    #[serde(default)]
    pub angular_velocity: [f32; 3],
    pub density: Option<f32>,
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
    #[serde(default)]
    pub rolling_resistance: f32,
    #[serde(default)]
    pub ccd: bool,
}

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Static,
    Kinematic,
    #[default]
    Dynamic,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Shape {
    Sphere(f32),
    Box([f32; 3]),
    Capsule { radius: f32, half_height: f32 },
    Cylinder { radius: f32, half_height: f32 },
    Cone { radius: f32, half_height: f32 },
    Hull(Vec<[f32; 3]>),
    Mesh { vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]> },
    Heightfield { cell: f32, heights: Vec<Vec<f32>> },
    Compound(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a part object")]
pub struct Part {
    pub shape: Shape,
    #[serde(default)]
    pub position: [f64; 3],
    pub rotation: Option<[f32; 4]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a character object")]
pub struct Character {
    pub name: String,
    pub position: [f64; 3],
    pub radius: Option<f32>,
    pub height: Option<f32>,
    #[serde(default)]
    pub walk: [f32; 2],
    pub step_height: Option<f32>,
    pub max_climb_deg: Option<f32>,
    pub min_slide_deg: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a joint object")]
pub struct Joint {
    #[serde(rename = "type")]
    pub kind: JointKind,
    pub a: String,
    pub b: String,
    pub anchor: Option<[f64; 3]>,
    pub axis: Option<[f32; 3]>,
    pub limits: Option<[f32; 2]>,
    pub motor: Option<Motor>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum JointKind {
    Ball,
    Hinge,
    Slider,
    Fixed,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields, expecting = "a motor object")]
pub struct Motor {
    pub speed: f32,
    pub max_force: f32,
}

pub fn read(path: &Path) -> Result<SceneFile> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "a scene file may be 1 GiB at most");
    let text = decode(bytes)?;
    let mut json = serde_json::Deserializer::from_str(&text);
    let scene = serde_path_to_error::deserialize(&mut json).map_err(|error| anyhow!("{error}"))?;
    json.end()?;
    Ok(scene)
}

/// UTF-8 with or without a byte order mark, or the UTF-16 that PowerShell and Notepad write.
fn decode(bytes: Vec<u8>) -> Result<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16(&units).context("not UTF-16 text, though it is marked so")
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).context("not UTF-8 text; save it as UTF-8")?,
    };
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
