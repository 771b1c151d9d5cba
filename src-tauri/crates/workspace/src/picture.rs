//! Images on their way to a model: checked, turned upright and made small enough for every provider.

use std::io::Cursor;

use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, codecs::jpeg::JpegEncoder,
    metadata::Orientation,
};

use crate::{Refusal, page::size, refusal::refuse};

pub(crate) const MAX_IMAGE_FILE: u64 = 50_000_000;
const MAX_DECODED_BYTES: u64 = 256_000_000;
const MAX_SIDE: u32 = 2_000;
/// Base64 makes this just under 5 MB.
const MAX_SENT_BYTES: usize = 3_700_000;
const JPEG_QUALITY: u8 = 85;

#[derive(Debug)]
pub struct Picture {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// `None` if the bytes are not a PNG, JPEG, GIF, WebP or BMP image.
pub fn picture(bytes: Vec<u8>) -> Result<Option<Picture>, Refusal> {
    let Some(format) = format_of(&bytes) else { return Ok(None) };
    if bytes.len() as u64 > MAX_IMAGE_FILE {
        refuse!("The image is over {}. Scale it down first.", size(MAX_IMAGE_FILE));
    }
    prepare(bytes, format).map(Some).map_err(|error| match error {
        ImageError::Limits(_) => Refusal("The image has too many pixels to open. Scale it down first.".into()),
        error => Refusal(format!("The image is damaged or of an unsupported kind: {error}")),
    })
}

pub(crate) fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    // Text can begin with "BM" or "GIF89a" too.
    image::guess_format(bytes).ok().filter(|format| format.reading_enabled() && crate::text::is_binary(bytes))
}

fn prepare(bytes: Vec<u8>, format: ImageFormat) -> Result<Picture, ImageError> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(&bytes), format);
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder)?;

    let small = image.width().max(image.height()) <= MAX_SIDE;
    // Not every provider takes GIF, and none takes BMP.
    let accepted = matches!(format, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP);
    if small && accepted && bytes.len() <= MAX_SENT_BYTES && orientation == Orientation::NoTransforms {
        return Ok(Picture { media_type: format.to_mime_type(), bytes });
    }
    if !small {
        image = image.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    image.apply_orientation(orientation);
    let mut bytes = Vec::new();
    if format != ImageFormat::Jpeg {
        image.write_to(Cursor::new(&mut bytes), ImageFormat::Png)?;
        if bytes.len() <= MAX_SENT_BYTES {
            return Ok(Picture { media_type: ImageFormat::Png.to_mime_type(), bytes });
        }
    }
    loop {
        bytes.clear();
        JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(&image.to_rgb8())?;
        if bytes.len() <= MAX_SENT_BYTES {
            return Ok(Picture { media_type: ImageFormat::Jpeg.to_mime_type(), bytes });
        }
        image = image.thumbnail(image.width() * 3 / 4, image.height() * 3 / 4);
    }
}
