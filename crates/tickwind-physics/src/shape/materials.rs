//! Giving the parts of a shape materials of their own.

use super::{Child, Data, Geometry, PartId, Shape};
use crate::Material;
use crate::codec::Sink;
use crate::error::{Result, invalid};
use std::sync::Arc;
use tickwind_math::Digest;

/// The materials of one convex piece, or of a mesh's triangles.
pub(crate) struct Materials {
    /// The same shape without them.
    pub bare: Shape,
    pub palette: Box<[Material]>,
    /// For each triangle, its place in the palette. With only one, all have the same.
    pub of_parts: Box<[u8]>,
}

impl Shape {
    /// The same shape with a surface of its own, which it keeps as a part of a compound.
    pub fn with_material(&self, material: Material) -> Result<Self> {
        self.with_materials(&[material], &[0])
    }

    /// The same shape with a material for each triangle of a mesh, or for each part of a compound.
    /// `of_parts` gives their places in `palette`, in order, or else one place for them all.
    pub fn with_materials(&self, palette: &[Material], of_parts: &[u8]) -> Result<Self> {
        palette.iter().try_for_each(Material::validate)?;
        let count = match self.geometry() {
            Geometry::Mesh(mesh, _) => mesh.triangles.len(),
            Geometry::Compound(children, _) => children.len(),
            _ => 1,
        };
        if ![1, count].contains(&of_parts.len()) {
            let need = format_args!("1, or one for each of the shape's {count} parts or triangles");
            return Err(invalid("the number of parts with a material", of_parts.len(), need));
        }
        if let Some(place) = of_parts.iter().find(|&&place| usize::from(place) >= palette.len()) {
            let need = format_args!("below the number of materials, {}", palette.len());
            return Err(invalid("a part's material", place, need));
        }
        let geometry = match self.geometry() {
            Geometry::Primitive(convex) => Geometry::Primitive(*convex),
            Geometry::Hull(hull, scale) => Geometry::Hull(hull.clone(), *scale),
            Geometry::Mesh(mesh, scale) => Geometry::Mesh(mesh.clone(), *scale),
            Geometry::Compound(children, _) => {
                let children =
                    children.iter().zip(of_parts.iter().cycle()).map(|(child, &place)| {
                        let shape = child.shape.with_material(palette[usize::from(place)])?;
                        Ok(Child { shape, ..*child })
                    });
                return Self::of_children(children.collect::<Result<_>>()?);
            }
        };
        let bare = self.materials().map_or(self, |old| &old.bare).clone();
        let mut digest = Digest::new(bare.digest());
        digest.list(palette.iter(), |out, material| material.encode(out));
        digest.bytes(of_parts);
        let materials = Materials { bare, palette: palette.into(), of_parts: of_parts.into() };
        Ok(Self(Arc::new(Data {
            geometry,
            materials: Some(Box::new(materials)),
            has_materials: true,
            digest: digest.finish(),
            ..*self.0
        })))
    }

    /// Those of a shape that is no compound.
    pub(crate) fn materials(&self) -> Option<&Materials> {
        self.0.materials.as_deref()
    }

    /// Whether any part has a material of its own.
    #[inline]
    pub(crate) fn has_materials(&self) -> bool {
        self.0.has_materials
    }

    pub(crate) fn material_of(&self, id: PartId) -> Option<&Material> {
        if let Geometry::Compound(children, _) = self.geometry() {
            return children[id.child as usize].shape.material_of(id);
        }
        let Materials { palette, of_parts, .. } = self.materials()?;
        Some(&palette[usize::from(*of_parts.get(id.triangle as usize).unwrap_or(&of_parts[0]))])
    }
}
