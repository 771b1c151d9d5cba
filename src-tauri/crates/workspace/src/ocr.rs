//! The text in an image, read by the `tesseract` program.

use std::io::ErrorKind;
use std::time::Duration;

use process::{Environment, Launch};
use protocol::Exit;

use crate::refusal::{Refusal, refuse};

const DEADLINE: Duration = Duration::from_secs(60);
const MAX_TEXT: usize = 1 << 20;
const LANGUAGES: [&str; 3] = ["eng", "chi_sim", "chi_tra"];

/// The Windows installer leaves the PATH alone.
const PROGRAMS: &[&str] = &[
    "tesseract",
    #[cfg(windows)]
    r"C:\Program Files\Tesseract-OCR\tesseract.exe",
];
const INSTALL: &str = if cfg!(windows) {
    "winget install UB-Mannheim.TesseractOCR"
} else {
    "sudo apt install tesseract-ocr tesseract-ocr-chi-sim"
};

/// Empty when the image shows no text.
pub async fn recognise(image: &[u8], env: &Environment) -> Result<String, Refusal> {
    // Tesseract takes anything else for a list of files and URLs to open.
    if crate::picture::format_of(image).is_none() {
        refuse!("OCR reads PNG, JPEG, GIF, WebP and BMP images, and this is none of them.");
    }
    let installed = tesseract(&["--list-langs"], &[], env).await?;
    let languages: Vec<_> = LANGUAGES.into_iter().filter(|name| installed.lines().any(|line| line == *name)).collect();
    if languages.is_empty() {
        refuse!("Tesseract has no English or Chinese data. The user can run: {INSTALL}");
    }
    // The setting keeps it from putting a space after every Chinese character.
    let arguments = ["stdin", "stdout", "-l", &languages.join("+"), "-c", "preserve_interword_spaces=1"];
    Ok(process::plain(&tesseract(&arguments, image, env).await?).trim().to_owned())
}

async fn tesseract(arguments: &[&str], input: &[u8], env: &Environment) -> Result<String, Refusal> {
    for program in PROGRAMS {
        // Its threads spin while they wait, which on a busy machine makes it many times slower.
        let launch = Launch::program(program, arguments, &std::env::temp_dir(), env).env("OMP_THREAD_LIMIT", "1");
        let failure = match launch.stdin(input).timeout(DEADLINE).capture(MAX_TEXT).await {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => error.to_string(),
            Ok(run) if run.cut || run.exit == (Exit::Code { code: 0 }) => {
                return Ok(String::from_utf8_lossy(&run.stdout).into_owned());
            }
            Ok(run) if run.exit == Exit::TimedOut => format!("it took over {} s. Crop it first.", DEADLINE.as_secs()),
            Ok(run) => process::plain(String::from_utf8_lossy(&run.stderr).trim()).chars().take(200).collect(),
        };
        refuse!("Tesseract could not read the image: {failure}");
    }
    refuse!("Reading an image without vision needs Tesseract. The user can run: {INSTALL}")
}
