//! Tickwind's shapes as Jolt's.
//!
//! **Invariant:** every pointer that is passed to the library came from it, or is passed with its length.

use anyhow::{Result, bail, ensure};
use oxijolt_sys::*;
use tickwind_physics::math::{Quat, Vec3, vec3};
use tickwind_physics::{Shape, ShapeKind};

pub fn rotation(Quat { x, y, z, w }: Quat) -> JPH_Quat {
    JPH_Quat { x, y, z, w }
}

pub fn vector(v: Vec3) -> JPH_Vec3 {
    JPH_Vec3 { x: v.x, y: v.y, z: v.z }
}

pub fn shape(source: &Shape, density: f32) -> Result<*mut JPH_Shape> {
    let rounding = JPH_DEFAULT_CONVEX_RADIUS as f32;
    // SAFETY: see the module's invariant. The points are passed with their own length.
    unsafe {
        let shape: *mut JPH_ConvexShape = match source.kind() {
            _ if let Some((heights, columns)) = source.heights() => {
                ensure!(heights.len() == columns * columns, "Jolt's height fields are square");
                let (low, high) = source.extent();
                let cell = (high.x - low.x) / (columns - 1) as f32;
                let (corner, scale) = (vector(low.with_y(0.0)), vector(vec3(cell, 1.0, cell)));
                let settings = JPH_HeightFieldShapeSettings_Create(
                    heights.as_ptr(),
                    &corner,
                    &scale,
                    columns as u32,
                    std::ptr::null(),
                );
                let field = JPH_HeightFieldShapeSettings_CreateShape(settings);
                JPH_ShapeSettings_Destroy(settings.cast());
                ensure!(!field.is_null(), "Jolt refused a height field");
                return Ok(field.cast());
            }
            ShapeKind::Compound(parts) => {
                let settings = JPH_StaticCompoundShapeSettings_Create();
                for (part, place) in parts {
                    let (position, turn) =
                        (vector(place.position.as_vec3()), rotation(place.rotation));
                    let part = shape(&part, density)?;
                    JPH_CompoundShapeSettings_AddShape2(settings.cast(), &position, &turn, part, 0);
                    JPH_Shape_Destroy(part);
                }
                let compound = JPH_StaticCompoundShape_Create(settings);
                JPH_ShapeSettings_Destroy(settings.cast());
                ensure!(!compound.is_null(), "Jolt refused a compound");
                return Ok(compound.cast());
            }
            ShapeKind::Cylinder(radius, half_height) => {
                JPH_CylinderShape_Create(half_height, radius).cast()
            }
            ShapeKind::Sphere(radius) => JPH_SphereShape_Create(radius).cast(),
            ShapeKind::Cuboid(half) => {
                JPH_BoxShape_Create(&vector(half), rounding.clamp(0.0, half.min_element())).cast()
            }
            ShapeKind::Capsule(radius, half_height) => {
                JPH_CapsuleShape_Create(half_height, radius).cast()
            }
            ShapeKind::Hull(points) => {
                let points: Vec<_> = points.into_iter().map(vector).collect();
                let hull = JPH_ConvexHullShapeSettings_Create(
                    points.as_ptr(),
                    points.len() as u32,
                    rounding,
                );
                let shape = JPH_ConvexHullShapeSettings_CreateShape(hull);
                JPH_ShapeSettings_Destroy(hull.cast());
                shape.cast()
            }
            ShapeKind::Mesh(points, triangles) => return mesh(points, triangles),
            other => bail!("no benchmark has a {other:?}"),
        };
        ensure!(!shape.is_null(), "Jolt refused a shape");
        JPH_ConvexShape_SetDensity(shape, density);
        Ok(shape.cast())
    }
}

fn mesh(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<*mut JPH_Shape> {
    let points: Vec<_> = points.into_iter().map(vector).collect();
    let triangles: Vec<_> = triangles
        .into_iter()
        .map(|[i1, i2, i3]| JPH_IndexedTriangle { i1, i2, i3, materialIndex: 0, userData: 0 })
        .collect();
    // SAFETY: see the module's invariant. Each list is passed with its own length.
    unsafe {
        let settings = JPH_MeshShapeSettings_Create2(
            points.as_ptr(),
            points.len() as u32,
            triangles.as_ptr(),
            triangles.len() as u32,
        );
        let shape = JPH_MeshShapeSettings_CreateShape(settings);
        JPH_ShapeSettings_Destroy(settings.cast());
        ensure!(!shape.is_null(), "Jolt refused a mesh");
        Ok(shape.cast())
    }
}
