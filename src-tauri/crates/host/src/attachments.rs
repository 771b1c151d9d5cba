//! The `attachments.*` methods: images and text files are checked once, as they come in.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use protocol::{AddAttachment, Attachment, BlobRef, Error, ErrorCode, Result};

use crate::{Host, blocking};

const LARGEST_MB: usize = 32;

impl Host {
    pub async fn add_attachment(&self, given: AddAttachment) -> Result<Attachment> {
        let (store, secrets) = (self.store()?, self.known_secrets());
        blocking(move || {
            let (name, bytes) = match given {
                AddAttachment::Path(path) => {
                    let bytes = read_file(Path::new(&path), LARGEST_MB).map_err(|error| refused(&path, error))?;
                    (Path::new(&path).file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes)
                }
                AddAttachment::Content { name, base64 } => {
                    let bytes = BASE64_STANDARD.decode(base64).map_err(|error| refused(&name, error))?;
                    (name, bytes)
                }
            };
            if bytes.len() > LARGEST_MB << 20 {
                return Err(refused(&name, format!("it is over {LARGEST_MB} MB")));
            }
            let (media_type, bytes) =
                match workspace::picture(bytes.clone()).map_err(|refusal| refused(&name, refusal))? {
                    Some(picture) => (picture.media_type, picture.bytes),
                    None => {
                        let text = workspace::decode(&bytes)
                            .ok_or_else(|| refused(&name, "it is neither an image nor text"))?;
                        let mut text = text.into_owned();
                        secrets.mask(&mut text);
                        ("text/plain", text.into_bytes())
                    }
                };
            Ok(Attachment {
                name,
                media_type: media_type.into(),
                blob: store.put_blob(&bytes)?,
                bytes: bytes.len() as u64,
            })
        })
        .await
    }

    pub async fn read_attachment(&self, BlobRef { blob }: BlobRef) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.store()?.blob(&blob)?))
    }
}

/// Never opens a pipe or a device, or a file that is too large.
pub(crate) fn read_file(path: &Path, largest_mb: usize) -> std::io::Result<Vec<u8>> {
    match path.metadata()? {
        metadata if !metadata.is_file() => Err(std::io::Error::other("it is not a file")),
        metadata if metadata.len() > (largest_mb as u64) << 20 => {
            Err(std::io::Error::other(format!("it is over {largest_mb} MB")))
        }
        _ => std::fs::read(path),
    }
}

fn refused(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::InvalidAttachment,
        format!("{name} cannot be attached: {}.", cause.to_string().trim_end_matches('.')),
        format!("Attach a PNG, JPEG, GIF or WebP image, or a text file, of at most {LARGEST_MB} MB."),
    )
}
