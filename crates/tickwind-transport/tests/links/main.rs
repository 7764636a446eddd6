//! Every link, through its public interface. Sockets stay on loopback.

mod addresses;
mod simulated;
mod site;
mod tls;
mod websocket;
mod webtransport;
