//! `tickwind inspect`: what is in a model, a sprite sheet or a picture.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tickwind_assets::{Asset, ClipId, Clips, Folder, Image, Limits, Model, SpriteSheet};

#[derive(clap::Args)]
pub struct Args {
    /// A .gltf, .glb or .b3d model, a sprite sheet's .json, or a picture.
    file: PathBuf,
    /// Prints one JSON object.
    #[arg(long)]
    json: bool,
    /// The folder that the file's references may not leave. By default, the file's own.
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
}

/// Named facts, in the order in which a person wants them.
type Facts = Vec<(&'static str, Value)>;

pub fn run(args: &Args) -> Result<()> {
    let asset = match &args.root {
        Some(root) => read_under(root, &args.file)?,
        None => Asset::open(&args.file)?,
    };
    let facts = match &asset {
        Asset::Model(model) => model_facts(model),
        Asset::Sheet(sheet) => sheet_facts(sheet),
        Asset::Image(image) => {
            vec![("kind", json!("picture")), ("images", json!([picture(image)]))]
        }
    };
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{}", Value::from_iter(facts))?;
    } else {
        facts.iter().try_for_each(|(name, value)| write_fact(&mut out, name, value))?;
    }
    Ok(out.flush()?)
}

fn read_under(root: &Path, file: &Path) -> Result<Asset> {
    let real = |path: &Path| path.canonicalize().with_context(|| format!("cannot read {path:?}"));
    let (real_root, real_file) = (real(root)?, real(file)?);
    let inside = real_file.strip_prefix(&real_root).ok();
    let inside = inside.with_context(|| format!("{file:?} is not under {root:?}"))?;
    Ok(Asset::read(&Folder::new(root), &inside.to_string_lossy(), &Limits::default())?)
}

fn model_facts(model: &Model) -> Facts {
    let total =
        |count: fn(&tickwind_assets::Mesh) -> usize| model.meshes.iter().map(count).sum::<usize>();
    let (low, high) = model.bounds();
    let clips = model.clips.iter().map(|clip| {
        json!({"name": clip.name, "duration": short(clip.duration), "channels": clip.channels.len()})
    });
    let bones = model.nodes.iter().filter(|node| node.bone);
    let targets = model.meshes.iter().map(|mesh| mesh.morph_targets.len()).max();
    let shown = model.instances().map(|it| model.meshes[it.mesh].triangles.len());
    let properties = model
        .extras
        .iter()
        .map(|(&node, extras)| json!({"name": model.nodes[node].name, "has": extras}));
    let mut facts = vec![
        ("kind", json!("model")),
        ("nodes", json!(model.nodes.len())),
        ("meshes", json!(model.meshes.len())),
        ("vertices", json!(total(|mesh| mesh.positions.len()))),
        ("triangles", json!(total(|mesh| mesh.triangles.len()))),
        ("shown_triangles", json!(shown.sum::<usize>())),
        ("lines", json!(total(|mesh| mesh.lines.len()))),
        ("points", json!(total(|mesh| mesh.points.len()))),
        ("area", short(model.meshes.iter().fold(0.0, |sum, mesh| sum + mesh.area()) as f32)),
        ("size", json!((high - low).to_array().map(short))),
        ("morph_targets", json!(targets.unwrap_or(0))),
        ("lights", json!(model.lights.len())),
        ("cameras", json!(model.nodes.iter().filter(|node| node.camera.is_some()).count())),
        ("skins", json!(model.skins.len())),
        ("joints", json!(bones.clone().count())),
        ("bones", bones.map(|node| json!(node.name)).collect()),
        ("materials", model.materials.iter().map(|material| json!(material.name)).collect()),
        ("images", model.images.iter().map(picture).collect()),
        ("clips", clips.collect()),
        ("properties", properties.collect()),
    ];
    if let Some(timeline) = &model.timeline {
        let sequences = timeline.sequences.iter();
        let sequences =
            sequences.map(|one| json!({"name": one.name, "first": one.first, "last": one.last}));
        facts.extend([
            ("frames", json!(timeline.frames)),
            ("fps", short(timeline.fps)),
            ("sequences", sequences.collect()),
        ]);
    }
    facts.push(("warnings", json!(model.warnings)));
    facts
}

fn sheet_facts(sheet: &SpriteSheet) -> Facts {
    let clips = |tagged| {
        let clips = (0..=u16::MAX).zip(&sheet.clips).filter(|(_, clip)| clip.tagged == tagged);
        Value::from_iter(clips.map(|(id, clip)| {
            let duration = short(sheet.duration(ClipId(id)));
            json!({"name": clip.name, "duration": duration, "frames": clip.frames.len()})
        }))
    };
    let sprites = sheet.frames.iter().map(|frame| {
        let (size, trimmed) = (frame.full_size, frame.size != frame.full_size);
        json!({"name": frame.name, "width": size.x, "height": size.y, "rotated": frame.rotated, "trimmed": trimmed})
    });
    vec![
        ("kind", json!("sheet")),
        ("images", json!([picture(&sheet.image)])),
        ("frames", json!(sheet.frames.len())),
        ("sprites", sprites.collect()),
        ("clips", clips(true)),
        ("animations", clips(false)),
        ("warnings", json!(sheet.warnings)),
    ]
}

fn picture(image: &Image) -> Value {
    json!({"name": image.name, "width": image.width, "height": image.height})
}

/// A number with the digits of an `f32`, and not those of the `f64` that is nearest to it.
fn short(number: f32) -> Value {
    json!(number.to_string().parse::<f64>().ok())
}

/// A list of things has a line for each, and is left out if it is empty.
fn write_fact(out: &mut impl Write, name: &str, value: &Value) -> io::Result<()> {
    let name = name.replace('_', " ");
    match value.as_array().filter(|list| !list.iter().any(Value::is_number)) {
        Some(list) if list.is_empty() => Ok(()),
        Some(list) => {
            writeln!(out, "{name}")?;
            list.iter().try_for_each(|entry| writeln!(out, "  {}", plain(entry)))
        }
        None => writeln!(out, "{name:<14} {}", plain(value)),
    }
}

/// Control characters are escaped, so that a name in a file cannot drive the terminal.
fn plain(value: &Value) -> String {
    let escape = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    match value {
        Value::String(text) if text.is_empty() => "(no name)".to_owned(),
        Value::String(text) => text.chars().map(escape).collect(),
        Value::Array(numbers) => numbers.iter().map(plain).collect::<Vec<_>>().join(" × "),
        Value::Object(fields) => {
            let details = fields.iter().filter(|(key, value)| *key != "name" && **value != false);
            let details = details.map(|(key, value)| match value {
                Value::Bool(_) => key.clone(),
                _ => format!("{key} {value}").chars().map(escape).collect(),
            });
            format!("{:<30} {}", plain(&value["name"]), details.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
