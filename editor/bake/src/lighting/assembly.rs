//! Puts solved light into the arrays of a [`Lighting`].

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use transom_core::Bounds;
use transom_scene::Lighting;
use transom_scene::lighting::{self as baked, DarkRoom, Entry, NONE, Probe, Received, Rgb9e5, Span, facing_of};

use super::chart::Chart;
use super::direct::Sources;
use super::polygon;
use super::rays::Rays;
use super::rooms::Room;
use super::solve::{LitChart, Solved};
use super::tracer::Tracer;

/// A layer is left out of a chart or a probe that has less of it than this.
const FAINTEST: f32 = 1e-4;

/// The layers that one chart and each of its probes have.
#[derive(Default)]
pub(super) struct Layers {
    own: Vec<Entry>,
    probes: Vec<Vec<Entry>>,
}

impl Layers {
    /// Adds a layer's texels, and notes them under their charts.
    pub fn add(
        all: &mut [Self],
        texels: &mut Vec<Rgb9e5>,
        layer: u32,
        corners: Vec<(usize, Vec<Vec3>)>,
        solved: BTreeMap<usize, Solved>,
    ) {
        let mut entry = |light: &[Vec3]| {
            light.iter().any(|own| own.max_element() > FAINTEST).then(|| Entry {
                index: layer,
                first: Span::push(texels, light.iter().copied().map(Rgb9e5::new)).first,
            })
        };
        for (place, light) in corners {
            all[place].own.extend(entry(&light));
        }
        for (place, Solved { probes, .. }) in solved {
            all[place].probes.resize(probes.len(), Vec::new());
            all[place].probes.iter_mut().zip(probes).for_each(|(layers, cube)| layers.extend(entry(&cube)));
        }
    }

    /// Whether light of any layer that counts falls on its chart.
    pub fn lights(&self, own: &LitChart, sources: &Sources, counts: impl Fn(u32) -> bool) -> bool {
        let direct = own.shadows.reaching.iter().filter(|(_, direct)| !direct.patches.is_empty());
        let direct = direct.map(|(source, _)| sources.all[*source as usize].layer);
        self.own.iter().map(|entry| entry.index).chain(direct).any(counts)
    }
}

/// With no light yet.
pub(super) fn shape_of(chart: &Chart, edges: &mut Vec<Vec3>) -> baked::Chart {
    let (normal, distance, thickness) = chart.slab();
    baked::Chart {
        normal,
        distance,
        thickness,
        axis: chart.axis() as u32,
        origin: chart.origin,
        edges: Span::push(edges, polygon::edges(&chart.outline())),
        texel: chart.texel,
        cells: chart.cells,
        light: Received { state: Received::OUTSIDE, reflection: NONE, openness: 1.0, ..Received::default() },
    }
}

/// Adds a chart's lists, masks and probes, and gives what it has received.
pub(super) fn add_chart(
    lighting: &mut Lighting,
    own: &LitChart,
    layers: Layers,
    sources: &Sources,
    state: u32,
) -> Received {
    let Lighting { entries, masks, probes, .. } = lighting;
    let listed = || {
        let reaching = own.shadows.reaching.iter();
        reaching.filter_map(|(source, direct)| Some((sources.all[*source as usize].listed_as()?, direct)))
    };
    let mut received = |layers: Vec<Entry>, lamps: Vec<Entry>, hits| Received {
        state,
        layers: Span::push(entries, layers),
        lamps: Span::push(entries, lamps),
        reflection: NONE,
        openness: Rays::openness(hits),
    };
    for (index, probe) in own.rays.probes.iter().enumerate().filter(|(_, probe)| !probe.is_buried) {
        let seen = listed().filter(|(_, direct)| direct.probes.iter().any(|(reached, _)| *reached == index));
        let lamps = seen.map(|(index, _)| Entry { index, first: NONE }).collect();
        probes.all.push(Probe {
            position: probe.position,
            axis: 0,
            walls: Span::push(&mut probes.walls, probe.walls.iter().copied()),
            light: received(layers.probes.get(index).cloned().unwrap_or_default(), lamps, &probe.hits),
        });
    }
    let lamps = listed().filter(|(_, direct)| !direct.patches.is_empty()).map(|(index, direct)| Entry {
        index,
        first: if direct.mask.is_empty() { NONE } else { Span::push(masks, direct.mask.iter().copied()).first },
    });
    received(layers.own, lamps.collect(), &own.rays.hits)
}

/// Those of these rooms that have a floor to stand on. `occupied` names a room once for each entity in it.
pub(super) fn dark_rooms(tracer: &Tracer, charts: BTreeMap<Room, Vec<&Chart>>, occupied: &[Room]) -> Vec<DarkRoom> {
    let has_occupants = BTreeSet::from_iter(occupied);
    let describe = |(room, charts): (Room, Vec<&Chart>)| {
        let bounds = charts.iter().map(|chart| chart.bounds).reduce(Bounds::union)?;
        let floors = charts.iter().filter(|chart| chart.facing == facing_of(Vec3::Y));
        let sites = floors.flat_map(|chart| chart.patches()).filter(|patch| patch.coverage > 0.2);
        let low = bounds.center().with_y(bounds.min.y);
        let by_distance = |a: &Vec3, b: &Vec3| a.distance_squared(low).total_cmp(&b.distance_squared(low));
        let foot = sites.map(|patch| patch.sites[0].position).min_by(by_distance)?;
        let height = tracer.room(foot, Vec3::Y, 5.0);
        let occupants =
            if has_occupants.contains(&room) { occupied.iter().filter(|own| **own == room).count() } else { 0 };
        let spot = foot + Vec3::Y * height * 0.6;
        (height > 1.0 || occupants > 0).then_some(DarkRoom { bounds, spot, occupants: occupants as u32 })
    };
    charts.into_iter().filter_map(describe).collect()
}
