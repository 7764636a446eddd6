//! Which client a connection belongs to, for limits by address.

use crate::Error;
use axum::http::HeaderMap;
use ipnet::IpNet;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};

/// One subscriber commonly has a whole /56, and can connect from any address in it.
const IPV6_PREFIX_BITS: u32 = 56;

/// What limits count `address` under: itself for IPv4, and its /56 prefix for IPv6.
pub fn address_group(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) if !address.is_loopback() => {
            Ipv6Addr::from_bits(address.to_bits() & !(u128::MAX >> IPV6_PREFIX_BITS)).into()
        }
        address => address,
    }
}

/// The reverse proxies whose `X-Forwarded-For` header is believed.
#[derive(Clone, Default)]
pub(super) struct TrustedProxies(Arc<[IpNet]>);

impl TrustedProxies {
    pub fn new(listed: &[String]) -> Result<Self, Error> {
        let networks = listed.iter().map(|proxy| {
            let single = proxy.trim().parse::<IpAddr>().map(|address| address.to_canonical());
            let network = single.map(IpNet::from).or_else(|_| proxy.trim().parse());
            network.map_err(|_| Error::BadProxy { proxy: proxy.clone() })
        });
        networks.collect::<Result<_, _>>().map(Self)
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(&address.to_canonical()))
    }

    /// The address of the client behind `peer`. Each proxy appends the address that it was reached
    /// from, so the header is read from its end, and only while the sender is trusted.
    pub fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut client = peer;
        while self.contains(client)
            && let Some(hop) = hops.next().and_then(parse_hop)
        {
            client = hop;
        }
        client.to_canonical()
    }
}

/// Some proxies write a port after the address.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))
}

/// How many of something each [`address_group`] holds.
#[derive(Clone, Default)]
pub(super) struct AddressCounts(Arc<Mutex<HashMap<IpAddr, u16>>>);

/// Counts against its address until it is dropped.
pub(super) struct AddressPermit {
    counts: AddressCounts,
    group: IpAddr,
}

impl AddressCounts {
    /// `None` if the address already holds `limit`.
    pub fn acquire(&self, address: IpAddr, limit: u16) -> Option<AddressPermit> {
        let group = address_group(address);
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let held = counts.get(&group).copied().unwrap_or(0);
        (held < limit).then(|| {
            counts.insert(group, held + 1);
            AddressPermit { counts: self.clone(), group }
        })
    }
}

impl Drop for AddressPermit {
    fn drop(&mut self) {
        let mut counts = self.counts.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(held @ 2..) = counts.remove(&self.group) {
            counts.insert(self.group, held - 1);
        }
    }
}
