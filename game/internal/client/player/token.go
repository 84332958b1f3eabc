package player

// Token returns what the server gave the player to come back with, if it has joined.
func (p *Player) Token() string { return string(p.room.client.Reply()) }
