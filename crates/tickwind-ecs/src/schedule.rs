use crate::World;

type System<Context> = Box<dyn Fn(&mut Context) + Send + Sync>;

/// Plain functions, run in the order in which they were added.
///
/// A system cannot keep state of its own, since a rewind could not undo it. One schedule can
/// drive any number of worlds. `Context` is what each system is given: a [`World`], or something
/// that holds one.
pub struct Schedule<Context = World> {
    systems: Vec<(&'static str, System<Context>)>,
}

impl<Context> Default for Schedule<Context> {
    fn default() -> Self {
        Self { systems: Vec::new() }
    }
}

impl Schedule {
    /// Runs every system once, and commits the tick.
    pub fn tick(&self, world: &mut World) {
        self.run(world, |world| world);
        world.commit();
    }
}

impl<Context> Schedule<Context> {
    /// A schedule with no systems.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a system after those already there, named for its function.
    #[must_use]
    pub fn then<F: Fn(&mut Context) + Send + Sync + 'static>(mut self, system: F) -> Self {
        self.push(std::any::type_name::<F>(), system);
        self
    }

    /// Adds a system after those already there.
    pub fn push(
        &mut self,
        name: &'static str,
        system: impl Fn(&mut Context) + Send + Sync + 'static,
    ) {
        self.systems.push((name, Box::new(system)));
    }

    /// The names of the systems, in order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.systems.iter().map(|system| system.0)
    }

    /// The systems, in order, for a caller that [begins](World::begin_system) each itself.
    pub fn systems(&self) -> impl Iterator<Item = &(dyn Fn(&mut Context) + Send + Sync)> {
        self.systems.iter().map(|system| &*system.1)
    }

    /// Runs every system once, leaving the tick open.
    pub fn run(&self, context: &mut Context, world_of: impl Fn(&mut Context) -> &mut World) {
        for (_, system) in &self.systems {
            world_of(context).begin_system();
            system(context);
        }
    }
}
