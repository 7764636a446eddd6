//! Times the passes of one frame by the GPU's own clock.

#[cfg(not(target_family = "wasm"))]
use crate::gpu::Gpu;

/// What a device needs for it. No browser has the second.
pub(crate) const FEATURES: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

/// It does nothing until it is started.
#[derive(Default)]
pub(crate) struct Stopwatch {
    stamps: Option<wgpu::QuerySet>,
    /// What ended at each stamp.
    laps: Vec<&'static str>,
}

impl Stopwatch {
    /// Notes that all before this point was the work of `pass`. The first lap only sets the start.
    pub fn lap(&mut self, encoder: &mut wgpu::CommandEncoder, pass: &'static str) {
        if let Some(stamps) = &self.stamps {
            encoder.write_timestamp(stamps, self.laps.len() as u32);
            self.laps.push(pass);
        }
    }
}

#[cfg(not(target_family = "wasm"))]
impl Stopwatch {
    /// More than a frame has passes.
    const MAX_LAPS: u32 = 16;

    pub fn started(gpu: &Gpu) -> Self {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("stopwatch"),
            ty: wgpu::QueryType::Timestamp,
            count: Self::MAX_LAPS,
        };
        let has_clock = gpu.device.features().contains(FEATURES);
        Self { stamps: has_clock.then(|| gpu.device.create_query_set(&descriptor)), laps: vec![] }
    }

    /// Waits for the frame, and gives each pass with its time.
    pub fn read(self, gpu: &Gpu) -> Result<Vec<(&'static str, std::time::Duration)>, crate::Error> {
        let Some(stamps) = self.stamps.filter(|_| !self.laps.is_empty()) else { return Ok(vec![]) };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = gpu.buffer("stopwatch", usage, size_of::<u64>() * self.laps.len());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&stamps, 0..self.laps.len() as u32, &resolved, 0);
        gpu.queue.submit([encoder.finish()]);
        let bytes = crate::readback::Staging::of_buffer(gpu, &resolved).wait(gpu)?;

        let counts: Vec<_> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let times = counts.array_windows().map(|[start, end]| {
            let nanoseconds = end.saturating_sub(*start) as f32 * gpu.queue.get_timestamp_period();
            std::time::Duration::from_nanos(nanoseconds as u64)
        });
        Ok(self.laps.into_iter().skip(1).zip(times).collect())
    }
}
