//! A whole world as bytes.

use crate::body::{Body, Motion};
use crate::codec::{Reader, Sink};
use crate::joint::JointState;
use crate::shape::ShapeTable;
use crate::sort::CompactSort;
use crate::store::StoreCopy;
use crate::{BodyDef, BodyId, Event, IslandState, JointDef, JointId, Result, Settings, World};
use tickwind_math::Digest;

const MAGIC: [u8; 6] = *b"TWPHYS";
const FORMAT: u8 = 1;

/// A copy of a world that is under way. Made by [`World::begin_copy`].
pub struct WorldCopy(StoreCopy);

/// A world as it was at one moment, not yet encoded.
pub struct WorldSnapshot(StoreCopy);

impl WorldCopy {
    /// Copies the next slice of `world`. True once there is none left.
    pub fn advance(&mut self, world: &World) -> bool {
        world.store.advance_copy(&mut self.0)
    }

    /// The world as it now is. It costs the slices that are left, and what has changed since the
    /// copy began.
    ///
    /// # Panics
    /// If `world` has no copy under way.
    pub fn finish(mut self, world: &mut World) -> WorldSnapshot {
        world.store.finish_copy(&mut self.0);
        WorldSnapshot(self.0)
    }
}

impl WorldSnapshot {
    /// What [`World::save`] would have given. It costs the whole world, and can be done on any thread.
    pub fn into_bytes(self) -> Vec<u8> {
        let mut world = World::new(Settings { threads: 1, ..Settings::default() });
        world.store = self.0.into_store();
        world.save()
    }
}

impl World {
    /// Starts a copy to [`save`](Self::save), spread over about 256 steps at most. A world makes one
    /// at a time, so an earlier one must not be used again.
    pub fn begin_copy(&mut self) -> WorldCopy {
        WorldCopy(self.store.begin_copy())
    }

    /// Everything but the settings, the pair filter and the history. Shared shapes are written once.
    pub fn save(&self) -> Vec<u8> {
        let (store, mut out) = (&self.store, MAGIC.to_vec());
        out.u8(FORMAT);
        out.u64(store.next_id());
        let shapes =
            ShapeTable::write(store.slots().map(|slot| store.bodies[slot].shape()), &mut out);
        out.list(store.slots().map(|slot| &store.bodies[slot]), |out, body| {
            out.u64(body.id.0);
            out.u32(shapes.index_of(body.shape()));
            body.def().encode(out);
            if !body.is_dynamic() {
                body.motion.encode(out);
            }
        });
        out.list(store.joints.slots().map(|slot| &store.joints[slot]), |out, joint| {
            out.u64(joint.id.0);
            joint.def.encode(out);
            joint.state.encode(out);
        });
        let mut islands = self.awake_islands();
        islands.extend(store.sleeping_islands().map(|island| self.capture_sleeping(island)));
        islands.compact_sort_by_key(|island| island.bodies().next());
        out.list(islands.iter(), |out, island| island.encode(out));
        out.list(store.all_overlaps(), |out, pair| pair.iter().for_each(|id| out.u64(id.0)));
        out.list(store.pending_events().iter(), |out, event| event.encode(out));
        out.u64(checksum(&out));
        out
    }

    /// Reads what [`save`](Self::save) wrote. With equal settings, the new world continues exactly
    /// as the old one would have. The bytes need not be trusted.
    pub fn load(bytes: &[u8], settings: Settings) -> Result<Self> {
        settings.validate()?;
        let mut input = Reader::new(bytes);
        let (magic, format) = (input.bytes()?, input.u8()?);
        input.require(magic == MAGIC, "not a saved physics world")?;
        input.require(format == FORMAT, "saved in another format version")?;
        let intact = bytes
            .split_last_chunk()
            .is_some_and(|(body, sum)| checksum(body).to_le_bytes() == *sum);
        input.require(intact, "the checksum is wrong, so the data is damaged or cut short")?;

        let mut world = Self::new(settings);
        world.store.reserve_ids_below(input.u64()?);
        let shapes = ShapeTable::read(&mut input)?;
        input.list(|input| {
            let (id, shape) = (BodyId(input.u64()?), input.u32()?);
            let shape =
                shapes.get(shape as usize).ok_or_else(|| input.corrupt("an unknown shape"))?;
            let mut body = Body::new(id, BodyDef::decode(input, shape.clone())?)?;
            if !body.is_dynamic() {
                body.motion = Motion::decode(input)?;
            }
            input.require(body.motion.island.is_none(), "only a dynamic body can sleep")?;
            input.require(world.store.slot(id).is_err(), "a body comes twice")?;
            world.store.insert(body);
            Ok(())
        })?;
        input.list(|input| {
            let id = JointId(input.u64()?);
            let mut joint = world.resolve(id, JointDef::decode(input)?)?;
            joint.state = JointState::decode(input)?;
            input.require(world.store.joints.slot(id).is_err(), "a joint comes twice")?;
            world.store.insert_joint(joint);
            Ok(())
        })?;
        let islands = input.list(IslandState::decode)?;
        let mut members: Vec<BodyId> = islands.iter().flat_map(IslandState::bodies).collect();
        members.compact_sort();
        let dynamic = world.bodies().filter(|body| body.0.is_dynamic()).map(|body| body.id());
        input.require(dynamic.eq(members), "the islands are not the dynamic bodies")?;
        islands.iter().try_for_each(|island| world.lay_island(island))?;
        input.list(|input| {
            let pair = [BodyId(input.u64()?), BodyId(input.u64()?)];
            input.require(pair[0] != pair[1], "a sensor overlaps itself")?;
            pair.iter().try_for_each(|&id| world.store.slot(id).map(drop))?;
            world.store.toggle_overlap(pair);
            Ok(())
        })?;
        input.list(Event::decode)?.into_iter().for_each(|event| world.store.raise(event));
        input.u64()?;
        input.finish().map(|()| world)
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    Digest::default().bytes(bytes).finish()
}
