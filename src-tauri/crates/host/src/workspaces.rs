//! The `workspaces.*` methods.

use std::path::Path;

use protocol::{
    Browse, Error, ErrorCode, Event, Folder, FolderListing, Nothing, Project, Result, Timestamp, Workspace,
};

use crate::{Host, blocking};

const MOST_FOLDERS: usize = 5000;

impl Host {
    pub async fn list_workspaces(&self, _: Nothing) -> Result<Vec<Workspace>> {
        let known = self.store()?.workspaces()?;
        blocking(|| Ok(known.into_iter().map(|(path, opened_at)| describe(path, opened_at)).collect())).await
    }

    pub async fn add_workspace(&self, Folder { path }: Folder) -> Result<Workspace> {
        let path = resolve_folder(&path)?;
        let opened_at = self.store()?.open_workspace(&path)?;
        self.0.events.emit(Event::WorkspacesChanged);
        Ok(describe(path, opened_at))
    }

    pub async fn remove_workspace(&self, Folder { path: given }: Folder) -> Result<Workspace> {
        // A folder that is gone can still be removed.
        let absolute = std::path::absolute(&given).unwrap_or_default();
        let resolved = resolve_folder(&given).ok();
        let store = self.store()?;
        let listed = |(path, _): &(String, Timestamp)| Path::new(path) == absolute || Some(path) == resolved.as_ref();
        let (path, opened_at) = store.workspaces()?.into_iter().find(listed).ok_or_else(|| {
            let hint = "`tiller workspaces list` shows the ones there are.";
            Error::new(ErrorCode::InvalidInput, format!("{given} is not one of your workspaces."), hint)
        })?;
        store.forget_workspace(&path)?;
        self.0.events.emit(Event::WorkspacesChanged);
        Ok(describe(path, opened_at))
    }

    pub async fn browse_folder(&self, Browse { path }: Browse) -> Result<FolderListing> {
        blocking(move || {
            let text = |path: &Path| path.to_str().map(String::from);
            let path = resolve_folder(&path.or_else(|| text(&std::env::home_dir()?)).unwrap_or(".".into()))?;
            let entries = std::fs::read_dir(&path).map_err(|error| cannot_open(&path, &error))?;
            let paths = entries.flatten().map(|entry| entry.path());
            let mut folders: Vec<String> = paths.filter(|path| path.is_dir()).filter_map(|path| text(&path)).collect();
            folders.sort_by_cached_key(|folder| folder.to_lowercase());
            folders.truncate(MOST_FOLDERS);
            Ok(FolderListing { parent: Path::new(&path).parent().and_then(text), path, folders })
        })
        .await
    }

    pub async fn analyze_workspace(&self, Folder { path }: Folder) -> Result<Project> {
        blocking(move || Ok(workspace::analyze(Path::new(&resolve_folder(&path)?)))).await
    }
}

/// An existing folder's absolute path, with links resolved: the name by which the store knows it.
pub fn resolve_folder(given: &str) -> Result<String> {
    let missing = |cause: &dyn std::fmt::Display| cannot_open(given, cause);
    let path = dunce::canonicalize(given).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => missing(&"it does not exist"),
        _ => missing(&error),
    })?;
    if !path.is_dir() {
        return Err(missing(&"it is a file"));
    }
    path.into_os_string().into_string().map_err(|_| missing(&"its path is not valid Unicode"))
}

fn cannot_open(folder: &str, cause: &dyn std::fmt::Display) -> Error {
    let hint = "Check the path, or choose another folder.";
    Error::new(ErrorCode::FolderMissing, format!("The folder {folder} cannot be opened: {cause}."), hint)
}

fn describe(path: String, opened_at: Timestamp) -> Workspace {
    let folder = Path::new(&path);
    let name = folder.file_name().map_or(path.clone(), |name| name.to_string_lossy().into_owned());
    Workspace { name, branch: workspace::git::branch(folder), exists: folder.is_dir(), opened_at, path }
}
