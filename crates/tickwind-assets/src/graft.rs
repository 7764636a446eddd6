//! Joining models into one, and taking a part out of one.

use crate::{Channel, Clip, Material, Model, Node, Transform};
use std::collections::BTreeMap;

impl Model {
    /// Adds a copy of `other` under a new node called `name`, and returns that node's index. The
    /// copy's nodes follow it in their own order. Clips of the same name become one.
    pub fn graft(&mut self, name: &str, other: &Self, transform: Transform) -> usize {
        let (top, mut other) = (self.nodes.len(), other.clone());
        let shift = |index: &mut usize, by: usize| *index += by;
        for node in &mut other.nodes {
            node.parent = Some(node.parent.map_or(top, |parent| top + 1 + parent));
            node.meshes.iter_mut().for_each(|mesh| shift(mesh, self.meshes.len()));
            node.skin.iter_mut().for_each(|skin| shift(skin, self.skins.len()));
            node.light.iter_mut().for_each(|light| shift(light, self.lights.len()));
        }
        let materials = other.meshes.iter_mut().flat_map(|mesh| &mut mesh.material);
        materials.for_each(|material| shift(material, self.materials.len()));
        let textures = other.materials.iter_mut().flat_map(Material::textures_mut);
        textures.for_each(|texture| shift(&mut texture.image, self.images.len()));
        let files = other.picture_files.into_iter();
        self.picture_files.extend(files.map(|(image, file)| (self.images.len() + image, file)));
        self.extras.extend(other.extras.into_iter().map(|(node, it)| (top + 1 + node, it)));
        let joints = other.skins.iter_mut().flat_map(|skin| &mut skin.joints);
        joints.for_each(|joint| shift(joint, top + 1));
        let known = self.clips.len();
        for mut clip in other.clips {
            clip.channels.iter_mut().for_each(|channel| shift(&mut channel.node, top + 1));
            match self.clips[..known].iter_mut().find(|own| own.name == clip.name) {
                Some(own) => {
                    own.duration = tickwind_math::portable::max(own.duration, clip.duration);
                    own.channels.extend(clip.channels);
                    clip.markers.iter().for_each(|marker| own.mark(&marker.name, marker.time));
                }
                None => self.clips.push(clip),
            }
        }
        self.nodes.push(Node { name: name.into(), transform, ..Node::default() });
        self.nodes.extend(other.nodes);
        self.meshes.extend(other.meshes);
        self.materials.extend(other.materials);
        self.images.extend(other.images);
        self.skins.extend(other.skins);
        self.lights.extend(other.lights);
        self.warnings.extend(other.warnings);
        top
    }

    /// A model of these nodes alone, with only the meshes, materials, images, skins and channels that
    /// they use. `nodes` must be in order. One whose parent is not among them becomes a root, and a skin
    /// with a joint that is not among them is left out, as lights and custom properties are.
    #[must_use]
    pub fn subset(&self, nodes: &[usize]) -> Self {
        let place = |node: &usize| nodes.binary_search(node).ok();
        let [mut meshes, mut skins, mut materials, mut images] = [(); 4].map(|()| Used::default());
        let is_whole = |&skin: &usize| self.skins[skin].joints.iter().all(|it| place(it).is_some());
        let mut part = Self { timeline: self.timeline.clone(), ..Self::default() };
        part.nodes.extend(nodes.iter().map(|&index| &self.nodes[index]).map(|node| Node {
            parent: node.parent.as_ref().and_then(place),
            meshes: node.meshes.iter().map(|&mesh| meshes.renumber(mesh)).collect(),
            skin: node.skin.filter(is_whole).map(|skin| skins.renumber(skin)),
            light: None,
            ..node.clone()
        }));
        (part.meshes, part.skins) = (meshes.pick(&self.meshes), skins.pick(&self.skins));
        for skin in &mut part.skins {
            skin.joints = skin.joints.iter().filter_map(place).collect();
        }
        let used = part.meshes.iter_mut().flat_map(|mesh| &mut mesh.material);
        used.for_each(|material| *material = materials.renumber(*material));
        part.materials = materials.pick(&self.materials);
        let used = part.materials.iter_mut().flat_map(Material::textures_mut);
        used.for_each(|texture| texture.image = images.renumber(texture.image));
        part.images = images.pick(&self.images);
        let files =
            images.0.iter().filter_map(|(old, &new)| Some((new, self.picture_files.get(old)?)));
        part.picture_files = files.map(|(image, file)| (image, file.clone())).collect();
        for clip in &self.clips {
            let channels = clip.channels.iter();
            let kept = channels
                .filter_map(|it| place(&it.node).map(|node| Channel { node, ..it.clone() }));
            let (name, markers, channels) =
                (clip.name.clone(), clip.markers.clone(), kept.collect());
            part.clips.push(Clip { name, channels, markers, duration: clip.duration });
        }
        part.clips.retain(|clip| !clip.channels.is_empty());
        part
    }
}

/// From the old index of each entry that is kept to its new one.
#[derive(Default)]
struct Used(BTreeMap<usize, usize>);

impl Used {
    fn renumber(&mut self, old: usize) -> usize {
        let next = self.0.len();
        *self.0.entry(old).or_insert(next)
    }

    fn pick<T: Clone>(&self, all: &[T]) -> Vec<T> {
        let by_new: BTreeMap<_, _> = self.0.iter().map(|(&old, &new)| (new, old)).collect();
        by_new.into_values().map(|old| all[old].clone()).collect()
    }
}
