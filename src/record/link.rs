//! Records a person's correction of which project a folder belongs to.

use std::path::Path;

use crate::event::{Body, Draft, PlaceId, ProjectLink};
use crate::project::{Context, CurrentProject};
use crate::store::Store;
use crate::util::{Error, Result, time};

/// Joins the current folder's project to `other`, a folder or a project's id. With `None`, the
/// current repository becomes a project of its own.
pub fn link_project(context: &Context, store: &Store, other: Option<&Path>) -> Result<()> {
    let here = CurrentProject::current(context, store)?;
    let joins = other.map(|other| find_place(context, store, &here, other)).transpose()?;
    let link = Body::ProjectLinked(ProjectLink { place_id: here.id, joins });
    super::append_own(context, store, Draft::own(None, time::now(), here.location.place, link))
        .map(drop)
}

fn find_place(
    context: &Context,
    store: &Store,
    here: &CurrentProject,
    other: &Path,
) -> Result<PlaceId> {
    let (name, path) = (other.to_string_lossy(), std::path::absolute(other)?);
    let named = store.all_places()?.into_iter().find(|known| {
        let is_id = name.len() >= 4 && known.project.to_string().starts_with(&*name);
        is_id || Path::new(&known.evidence.path) == path && known.project != here.project
    });
    match named {
        Some(known) => Ok(known.id),
        None if path.is_dir() => {
            let there = CurrentProject::at(context, store, &path)?;
            let observed = store.write(|writer| {
                super::observe(writer, &context.redactor, &there.location.place, time::now())
            });
            Ok(observed?.id)
        }
        None => Err(Error::new(format!("{name} is no folder or project that hookctl knows"))
            .hint("`hookctl project --all` lists them")),
    }
}
