//! Stdio, with each request carried out before the next message is read.
//!
//! The SDK gives unfinished requests five seconds once stdin has closed, and a first search of a
//! large log takes longer. This way none is unfinished by then, and a search sees earlier notes.

use rmcp::RoleServer;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};

pub struct SequentialStdio(AsyncRwTransport<RoleServer, Stdin, Stdout>);

pub fn stdio() -> SequentialStdio {
    SequentialStdio(AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout()))
}

impl Transport<RoleServer> for SequentialStdio {
    type Error = std::io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.0.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        // Let the pending request run. With one thread and no tool that awaits, it runs to its end.
        tokio::task::yield_now().await;
        self.0.receive().await
    }

    async fn close(&mut self) -> Result<(), Self::Error> {
        self.0.close().await
    }
}
