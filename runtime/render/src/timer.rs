//! How long each pass takes on the GPU, which is known some frames later.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use wgpu::BufferUsages;

use crate::buffers::DynamicBuffer;
use crate::gpu::Gpu;

/// Of render passes in a picture.
const MAX_TIMED: u32 = 64;
const BYTES: u64 = MAX_TIMED as u64 * 2 * wgpu::QUERY_SIZE as u64;

pub(crate) struct GpuTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// For each render pass that is timed, the pass that it is part of.
    passes: Vec<usize>,
    /// While a picture's times are on their way, no other is timed.
    arrival: Option<Arc<AtomicBool>>,
}

impl GpuTimer {
    /// None if the device cannot tell.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: MAX_TIMED * 2 };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: DynamicBuffer::with_size(gpu, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC, BYTES).0,
            readable: DynamicBuffer::with_size(gpu, BufferUsages::MAP_READ, BYTES).0,
            passes: Vec::new(),
            arrival: None,
        })
    }

    pub fn is_waiting(&self) -> bool {
        self.arrival.is_some()
    }

    pub fn writes(&mut self, pass: usize) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let index = Some(self.passes.len() as u32).filter(|index| *index < MAX_TIMED)?;
        self.passes.push(pass);
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(index * 2),
            end_of_pass_write_index: Some(index * 2 + 1),
        })
    }

    /// After the last render pass.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let arrival = self.arrival.insert(Arc::default()).clone();
        encoder.resolve_query_set(&self.queries, 0..self.passes.len() as u32 * 2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, BYTES);
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |_| {
            arrival.store(true, Ordering::Release)
        });
    }

    /// For each of so many passes, once they have arrived.
    pub fn take(&mut self, gpu: &Gpu, count: usize) -> Option<Vec<Duration>> {
        gpu.device.poll(wgpu::PollType::Poll).ok()?;
        self.arrival.take_if(|arrival| arrival.load(Ordering::Acquire))?;
        let passes = std::mem::take(&mut self.passes);
        let stamps: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&self.readable.get_mapped_range(..).ok()?);
        self.readable.unmap();
        let (mut times, period) = (vec![Duration::ZERO; count], f64::from(gpu.queue.get_timestamp_period()));
        for (pass, [start, end]) in passes.into_iter().zip(stamps) {
            times[pass] += Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64);
        }
        Some(times)
    }
}
