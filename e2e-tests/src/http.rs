//! Just enough HTTP/1.1 for JSON with a length. A full client would add its own time to benchmarks.

use std::io::{BufRead, Write};

use anyhow::{Context, Result};

/// Reads a request or a response, and returns its first line and its body. `None` if the peer has
/// closed the connection.
pub fn read_message(stream: &mut impl BufRead) -> Result<Option<(String, Vec<u8>)>> {
    let mut head = stream.lines();
    let Some(first_line) = head.next().transpose()? else {
        return Ok(None);
    };
    let mut length = None;
    for line in head {
        match line?.to_ascii_lowercase().split_once(':') {
            Some(("content-length", value)) => length = Some(value.trim().parse()?),
            Some(_) => {}
            None => break,
        }
    }
    let mut body = vec![0; length.context("no Content-Length")?];
    stream.read_exact(&mut body)?;
    Ok(Some((first_line, body)))
}

/// Writes a request or a response with a JSON body.
pub fn write_message(stream: &mut impl Write, first_line: &str, body: &[u8]) -> Result<()> {
    let length = body.len();
    let head = format!(
        "{first_line}\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), body].concat())?;
    Ok(stream.flush()?)
}
