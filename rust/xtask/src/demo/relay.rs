//! A bad link on loopback. It delays and drops UDP datagrams, so the engine's own traffic suffers too.

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// Above ENet's largest datagram.
const BUFFER_SIZE: usize = 4096;

/// How bad a link is.
#[derive(Clone, Copy)]
pub struct Link {
    pub round_trip: Duration,
    /// The share of the datagrams that is lost each way.
    pub loss: f32,
}

/// Stands between one client and a server until it is dropped.
pub struct Relay {
    /// The port that the client joins.
    pub port: u16,
    _keep_running: Sender<()>,
}

impl Relay {
    pub fn start(server_port: u16, link: Link) -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let port = socket.local_addr()?.port();
        let (sender, stop) = mpsc::channel();
        thread::spawn(move || forward(&socket, (Ipv4Addr::LOCALHOST, server_port).into(), link, &stop));
        Ok(Self { port, _keep_running: sender })
    }
}

fn forward(socket: &UdpSocket, server: SocketAddr, link: Link, stop: &Receiver<()>) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut client = None;
    let mut in_flight = VecDeque::new();
    let mut buffer = [0; BUFFER_SIZE];
    while stop.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        while let Ok((size, sender)) = socket.recv_from(&mut buffer) {
            client = client.or(Some(sender));
            let receiver = if sender == server { client } else { Some(server) };
            if let Some(receiver) = receiver.filter(|_| random.f32() >= link.loss) {
                in_flight.push_back((
                    Instant::now() + link.round_trip / 2,
                    receiver,
                    buffer[..size].to_vec(),
                ));
            }
        }
        while let Some((_, receiver, datagram)) = in_flight.pop_front_if(|(due, ..)| *due <= Instant::now()) {
            // A datagram that cannot be sent is one more that is lost.
            let _ = socket.send_to(&datagram, receiver);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn socket() -> UdpSocket {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        socket
    }

    #[test]
    fn an_answer_comes_back_no_sooner_than_the_round_trip() {
        let (server, client) = (socket(), socket());
        let link = Link { round_trip: Duration::from_millis(60), loss: 0.0 };
        let relay = Relay::start(server.local_addr().unwrap().port(), link).unwrap();
        let (sent, mut buffer) = (Instant::now(), [0]);
        client.send_to(&[1], (Ipv4Addr::LOCALHOST, relay.port)).unwrap();
        let (_, sender) = server.recv_from(&mut buffer).unwrap();
        server.send_to(&[buffer[0] + 1], sender).unwrap();
        client.recv(&mut buffer).unwrap();
        assert_eq!(buffer, [2]);
        assert!(sent.elapsed() >= link.round_trip);
    }

    #[test]
    fn about_the_given_share_is_lost() {
        let (server, client) = (socket(), socket());
        let link = Link { round_trip: Duration::ZERO, loss: 0.25 };
        let relay = Relay::start(server.local_addr().unwrap().port(), link).unwrap();
        for number in 0..150 {
            client.send_to(&[number], (Ipv4Addr::LOCALHOST, relay.port)).unwrap();
        }
        let mut buffer = [0];
        let numbers = std::iter::repeat_with(|| server.recv(&mut buffer).map(|_| buffer[0]).unwrap());
        let arrived = numbers.take_while(|&number| number < 100).count();
        assert!((65..=85).contains(&arrived), "{arrived} of 100 arrived");
    }
}
