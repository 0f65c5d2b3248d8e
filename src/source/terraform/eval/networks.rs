//! The functions on IP networks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::value::{Outcome, Value, stuck};

/// `None` if the function is not one of these.
pub fn call(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    let ("cidrhost" | "cidrnetmask" | "cidrsubnet" | "cidrsubnets", [network, numbers @ ..]) =
        (name, arguments)
    else {
        return Ok(None);
    };
    let numbers = numbers.iter().map(Value::number).collect::<Outcome<Vec<_>>>()?;
    let Ok(network) = network.plain()?.parse::<IpNet>() else {
        return stuck("this network is not covered");
    };
    let free_bits = network.max_prefix_len() - network.prefix_len();
    let result = match (name, &numbers[..]) {
        ("cidrnetmask", []) if network.addr().is_ipv4() => {
            Some(network.netmask().to_string().into())
        }
        ("cidrhost", &[number]) => {
            // A negative number counts from the end.
            let size = 1u128.checked_shl(free_bits.into());
            let number = whole(number).or_else(|| size?.checked_sub(whole(-number)?));
            let host = number.and_then(|number| subnet(network, free_bits, number));
            host.map(|host| host.addr().to_string().into())
        }
        ("cidrsubnet", &[bits, number]) => (|| subnet(network, bits_of(bits)?, whole(number)?))()
            .map(|subnet| subnet.to_string().into()),
        ("cidrsubnets", all) => consecutive(network, all),
        _ => None,
    };
    result.map_or_else(|| stuck("this part of a network is not covered"), |value| Ok(Some(value)))
}

fn whole(number: f64) -> Option<u128> {
    (number >= 0.0 && number.fract() == 0.0 && number < 1e15).then_some(number as u128)
}

fn bits_of(number: f64) -> Option<u8> {
    whole(number)?.try_into().ok()
}

/// The subnet of this number, among those whose prefix is `bits` longer.
fn subnet(network: IpNet, bits: u8, number: u128) -> Option<IpNet> {
    let length = network.prefix_len().checked_add(bits)?;
    let offset = number.checked_shl(network.max_prefix_len().checked_sub(length)?.into())?;
    if number.checked_shr(bits.into()).is_some_and(|excess| excess != 0) {
        return None;
    }
    let address: IpAddr = match network.network() {
        IpAddr::V4(start) => Ipv4Addr::from(start.to_bits() + u32::try_from(offset).ok()?).into(),
        IpAddr::V6(start) => Ipv6Addr::from(start.to_bits() + offset).into(),
    };
    IpNet::new(address, length).ok()
}

/// One subnet for each number of further bits, each at the first free place that fits it.
fn consecutive(network: IpNet, all: &[f64]) -> Option<Value> {
    let (mut used, mut subnets) = (0u128, Vec::new());
    for &bits in all {
        let bits = bits_of(bits)?;
        let host_bits = (network.max_prefix_len() - network.prefix_len()).checked_sub(bits)?;
        let size = 1u128.checked_shl(host_bits.into())?;
        let number = used.div_ceil(size);
        subnets.push(subnet(network, bits, number)?.to_string().into());
        used = number.checked_add(1)?.checked_mul(size)?;
    }
    Some(Value::list(subnets))
}
