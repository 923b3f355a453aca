//! The materials of faces, and how they are aligned.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3};
use transom_formats::level::{Face, Kind, UvAxis};
use transom_formats::{AssetPath, Bounds, Id};

use crate::{Document, FaceId, Refusal, Survey};

/// What an edit of a face may want to know beside the face itself.
pub struct FaceView {
    pub corners: Vec<DVec3>,
    pub center: DVec3,
    /// Of its image, in texels.
    pub image_size: DVec2,
}

impl Document {
    pub fn face(&self, (id, index): FaceId) -> Option<&Face> {
        self.brush(id)?.faces.get(index)
    }

    pub fn faces_of(&self, id: Id) -> impl Iterator<Item = FaceId> {
        self.solid(id).into_iter().flat_map(move |solid| solid.sides().map(move |(index, _)| (id, index)))
    }

    /// The selected faces, or else all those of the selected brushes.
    pub fn affected_faces(&self) -> Vec<FaceId> {
        let of_brushes = self.selected_brushes().into_iter().flat_map(|id| self.faces_of(id));
        self.selected_faces().iter().copied().chain(of_brushes).collect()
    }

    /// Within the open transaction.
    pub fn change_faces(&mut self, faces: Vec<FaceId>, change: impl Fn(&mut Face, &FaceView)) -> Result<(), Refusal> {
        let ids: BTreeSet<Id> = faces.iter().map(|(id, _)| *id).collect();
        let mut objects: BTreeMap<_, _> = self.copies_of(ids).into_iter().collect();
        for (id, index) in faces {
            let face = objects.get_mut(&id).and_then(|object| object.brush_mut()?.faces.get_mut(index));
            let Some((face, solid)) = face.zip(self.solid(id)) else { continue };
            let image_size = self.assets.material(&face.material).image_size();
            change(
                face,
                &FaceView { corners: solid.polygon(index).collect(), center: solid.face_center(index), image_size },
            );
        }
        self.put(objects)
    }

    /// One transaction on [`Self::affected_faces`].
    pub fn edit_faces(&mut self, label: &str, change: impl Fn(&mut Face, &FaceView)) -> Result<(), Refusal> {
        self.edit(label, |document| document.change_faces(document.affected_faces(), change))
    }

    /// Paints one face of a brush, or the whole of a brush or a mesh, within the open transaction.
    pub fn paint(&mut self, id: Id, face: Option<usize>, material: &AssetPath) -> Result<(), Refusal> {
        if !self.owns(id) || self.is_locked(id) {
            return Err("That is locked, or part of a prefab; double-click a prefab to edit it".into());
        }
        let role = self.role_for(material);
        self.change([id], |object| match &mut object.kind {
            Kind::Brush(brush) => {
                let painted =
                    brush.faces.iter_mut().enumerate().filter(|(index, _)| face.is_none_or(|it| it == *index));
                painted.for_each(|(_, face)| face.paint(material, role));
            }
            Kind::Mesh(sheet) => sheet.material = material.clone(),
            _ => {}
        })
    }

    /// Within the open transaction.
    pub fn paint_selected(&mut self, material: &AssetPath) -> Result<(), Refusal> {
        let whole = self.affected().into_iter().filter(|id| self.is_edited_with_selection(*id)).map(|id| (id, None));
        let targets: Vec<_> = whole.chain(self.selected_faces().iter().map(|(id, face)| (*id, Some(*face)))).collect();
        targets.into_iter().try_for_each(|(id, face)| self.paint(id, face, material))
    }

    /// The faces that lie in a face's plane and are joined to it through touching brushes.
    pub fn coplanar_surface(&self, start: FaceId) -> BTreeSet<FaceId> {
        let outline =
            |(id, face): FaceId| Some(Bounds::of(self.solid(id)?.polygon(face).map(DVec3::as_vec3)).grown(0.005));
        let (mut found, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(face) = pending.pop() {
            let Some(bounds) = outline(face).filter(|_| found.insert(face)) else { continue };
            let near = self.shapes.surfaces.overlapping(bounds.into()).filter(|id| self.is_editable(*id));
            let touches = |other| bounds.touches(other);
            pending.extend(self.coplanar_faces(start, near).filter(|face| outline(*face).is_some_and(touches)));
        }
        found
    }

    /// The faces of some brushes that lie in a face's plane.
    pub(crate) fn coplanar_faces(
        &self,
        (id, face): FaceId,
        brushes: impl Iterator<Item = Id>,
    ) -> impl Iterator<Item = FaceId> {
        let plane = self.solid(id).map(|solid| solid.planes[face]);
        let is_in_it = move |(id, face): &FaceId| {
            plane.zip(self.solid(*id)).is_some_and(|(plane, it)| it.planes[*face].coincides_with(&plane))
        };
        brushes.flat_map(|id| self.faces_of(id)).filter(is_in_it)
    }

    /// Slides along whichever texture axis is nearest a direction: by a distance in metres, or else by one texel.
    pub fn slide_texture(&mut self, direction: DVec3, distance: Option<f64>) -> Result<(), Refusal> {
        self.edit_faces("Slide texture", |face, _| {
            let lean = |uv: &UvAxis| uv.axis.normalize_or_zero().dot(direction);
            let uv = if lean(&face.u).abs() >= lean(&face.v).abs() { &mut face.u } else { &mut face.v };
            uv.offset -= lean(uv).signum() * distance.map_or(uv.scale.signum(), |metres| metres / uv.texel_size());
        })
    }

    /// Whether each of the affected faces, and each selected model, is portalable.
    pub fn portalabilities(&self) -> impl Iterator<Item = bool> {
        let Survey { affected, faces, .. } = self.survey();
        let of_models = (affected.iter())
            .filter_map(|id| if let Kind::Model(it) = &self.level.get(*id)?.kind { Some(it.portalable) } else { None });
        faces.iter().filter_map(|id| Some(self.face(*id)?.portalable)).chain(of_models)
    }

    pub fn set_portalable(&mut self, portalable: bool) -> Result<(), Refusal> {
        self.edit("Portalable", |document| {
            document.change_faces(document.affected_faces(), |face, _| face.set_portalable(portalable))?;
            document.change(document.affected(), |object| {
                if let Kind::Model(it) = &mut object.kind {
                    it.portalable = portalable
                }
            })
        })
    }

    pub fn fit_texture(&mut self) -> Result<(), Refusal> {
        self.edit_faces("Fit texture", |face, view| face.fit_texture(view.corners.iter().copied(), view.image_size))
    }

    pub fn reset_texture(&mut self) -> Result<(), Refusal> {
        self.edit_faces("Reset texture", |face, _| [face.u, face.v] = UvAxis::world_aligned(face.points))
    }
}
