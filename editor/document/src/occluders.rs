//! Nodraw brushes fitted inside a model's walls, so that it hides what is behind those.

use glam::{DVec3, Vec3};
use transom_formats::level::{Brush, Group, Kind, Object, Placement, Role};
use transom_formats::{Opacity, Transform};

use crate::{Document, Motion, Refusal};

/// Between a brush and the model's surface, in metres.
const MARGIN: f32 = 1.0 / 64.0;
/// A brush whose largest face is smaller, in square metres, hides too little to be worth its cells.
const LEAST_FACE: f32 = 0.2;
const MAX_BRUSHES: usize = 500;

impl Document {
    fn occluders_of(&self, placement: &Placement) -> Vec<Object> {
        let (model, scale) = (self.assets.model(&placement.model), placement.transform.scale.as_vec3());
        let (pose, mut triangles) = (model.pose(None, 0.0), Vec::new());
        for part in model.parts.iter().filter(|part| model.material(part, placement.skin).opacity == Opacity::Opaque) {
            let points = Vec::from_iter(part.mesh.positions(&pose).map(|point| point * scale));
            let order = if scale.element_product() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            triangles
                .extend(part.mesh.indices.chunks_exact(3).map(|corners| order.map(|it| points[corners[it] as usize])));
        }
        let face = |[min, max]: &[Vec3; 2]| (max - min).element_product() / (max - min).min_element();
        let mut boxes = transom_geometry::inner_boxes(&triangles, MARGIN);
        boxes.sort_by(|a, b| face(b).total_cmp(&face(a)));
        let motions = Motion::of(&Transform { scale: DVec3::ONE, ..placement.transform });
        let brush = |([min, max], material): (&[Vec3; 2], _)| {
            let brush = Brush { solid: false, ..Brush::cuboid(min.as_dvec3(), max.as_dvec3(), &material) };
            motions.iter().fold(Object::new("", Kind::Brush(brush)), |object, motion| motion.applied_to(&object, true))
        };
        let kept = boxes.iter().filter(|it| face(it) >= LEAST_FACE).take(MAX_BRUSHES);
        kept.filter_map(|it| Some((it, Role::Nodraw.tool_material()?))).map(brush).collect()
    }

    /// Puts those of each selected model into a group, and selects the groups. Gives how many brushes there are.
    pub fn fit_occluders(&mut self) -> Result<usize, Refusal> {
        let models = self
            .selected()
            .filter_map(|(id, it)| if let Kind::Model(model) = &it.kind { Some((id, model)) } else { None });
        let fitted =
            Vec::from_iter(models.map(|(id, it)| (format!("{} occluders", self.label_of(id)), self.occluders_of(it))));
        let count = fitted.iter().map(|(_, brushes)| brushes.len()).sum();
        if count == 0 {
            return Err("Nothing fits inside: a model's walls must be opaque, closed, and at least 5 cm thick".into());
        }
        self.edit("Fit occluders", |document| {
            let mut groups = Vec::new();
            for (name, brushes) in fitted.into_iter().filter(|(_, brushes)| !brushes.is_empty()) {
                let group = document.new_id();
                let members = Vec::from_iter(brushes.into_iter().map(|it| (document.new_id(), it.under(Some(group)))));
                let own = Object::new(&name, Kind::Group(Group::default())).under(document.home());
                document.put([(group, own)].into_iter().chain(members))?;
                groups.push(group);
            }
            document.select(groups);
            Ok(count)
        })
    }
}
