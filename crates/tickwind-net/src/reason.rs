//! The standard reasons for refusing a client or ending its session, after which it may join again.
//!
//! A reason travels as text, and a client acts on these. Any other, such as a game's reason for a
//! kick, is final.

/// The host has shut down, and may be restarting.
pub const STOPPED: &str = "the server has stopped";
/// The host admits nobody, because it is about to shut down.
pub const STOPPING: &str = "the server is stopping";
/// There is no free seat.
pub const FULL: &str = "the server is full";
/// Too many links are in their handshake.
pub const BUSY: &str = "the server is busy; try again shortly";
/// The room is not open, and the host is at its limit of rooms.
pub const NO_MORE_ROOMS: &str = "the server can open no more rooms";
/// The room has run no tick for some seconds.
pub const ROOM_STALLED: &str = "the room is not responding; try again shortly";
/// The room has panicked. The next client to ask for it opens it again.
pub const ROOM_FAILED: &str = "the room has stopped after a fault in the game";
/// The client tried to resume a session that the server no longer has.
pub const SESSION_ENDED: &str = "the session has ended; join again";
/// The client was silent for longer than the idle timeout.
pub const IDLE: &str = "idle for too long";
/// The messages that waited for the client passed their limit.
pub const BEHIND: &str = "too far behind on messages";
/// The store has not answered, or another room has not let go of the player's profile.
pub const PROFILE_UNAVAILABLE: &str = "your progress cannot be read just now";
/// Another server has taken over what the room was keeping, after it was silent for its whole lease.
pub const LEASE_LOST: &str = "the room has lost touch with its store";
/// The token names a key that the server has yet to fetch.
pub const UNKNOWN_KEY: &str = "the connect token is signed with a key that this server lacks";

/// The same player has joined from another tab or machine. This one is final.
pub const TAKEN_OVER: &str = "this player has joined again from somewhere else";

/// How a refusal ends when the two ends' rules differ.
pub(crate) const USE_SAME_BUILD: &str = "use the same build for both";
/// How a refusal ends when their protocol versions differ.
pub(crate) const UPDATE_THE_OLDER: &str = "update the older";

/// Whether a later attempt to join may succeed.
pub fn is_temporary(reason: &str) -> bool {
    [STOPPED, STOPPING, FULL, BUSY, NO_MORE_ROOMS, ROOM_STALLED, ROOM_FAILED, SESSION_ENDED]
        .contains(&reason)
        || [PROFILE_UNAVAILABLE, LEASE_LOST, UNKNOWN_KEY].contains(&reason)
        || is_inactivity(reason)
}

/// Whether the session ended because the client ran no frames, as in a hidden tab.
pub fn is_inactivity(reason: &str) -> bool {
    [IDLE, BEHIND].contains(&reason)
}

/// Whether the client was refused because the server runs another build.
pub fn is_other_build(reason: &str) -> bool {
    reason.ends_with(USE_SAME_BUILD) || reason.ends_with(UPDATE_THE_OLDER)
}
