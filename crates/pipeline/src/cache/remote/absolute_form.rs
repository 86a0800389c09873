//! Plain HTTP through a proxy, whose requests begin `GET http://host/path`.
//!
//! ureq can only ask a proxy for a tunnel, which most allow to port 443 alone. So these requests
//! are addressed to the proxy itself, and the cache's origin is put into their first line here.

use ureq::Error;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};

#[derive(Debug)]
pub struct AbsoluteForm {
    /// The cache's `http://host:port`.
    pub origin: String,
}

impl<In: Transport> Connector<In> for AbsoluteForm {
    type Out = Connection<In>;

    fn connect(
        &self,
        _: &ConnectionDetails<'_>,
        chained: Option<In>,
    ) -> Result<Option<Self::Out>, Error> {
        let origin = self.origin.clone();
        Ok(chained.map(|inner| Connection { inner, origin, is_between_requests: true }))
    }
}

#[derive(Debug)]
pub struct Connection<In> {
    inner: In,
    origin: String,
    is_between_requests: bool,
}

impl<In: Transport> Transport for Connection<In> {
    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        if !self.is_between_requests {
            return self.inner.transmit_output(amount, timeout);
        }
        self.is_between_requests = false;
        let output = self.inner.buffers().output();
        let path = memchr::memchr(b'/', &output[..amount]).ok_or(Error::ConnectionFailed)?;
        let head = [&output[..path], self.origin.as_bytes(), &output[path..amount]].concat();
        for part in head.chunks(output.len()) {
            self.inner.buffers().output()[..part.len()].copy_from_slice(part);
            self.inner.transmit_output(part.len(), timeout)?;
        }
        Ok(())
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        // A request is sent whole before its answer is read, so the next output starts another.
        self.is_between_requests = true;
        self.inner.await_input(timeout)
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}
