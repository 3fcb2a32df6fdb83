package classify

import "guardian/gen/limit"

// PortConnections counts the connections to one TCP port.
type PortConnections struct {
	All        int
	Unaccepted int // the server has not accepted them
	Unread     int // they hold data that the server has not read
	Abandoned  int // the client has closed them, and the server has not
}

// BackedUp reports whether the server behind a port is not keeping up with its connections. A few idle connections among
// many do not count, since any busy server has those.
func BackedUp(c PortConnections) bool {
	most := func(n int) bool { return n > 0 && 100*n >= limit.BacklogSharePercent*c.All }
	return c.Unaccepted > 0 || most(c.Unread) || (c.Abandoned >= limit.BacklogAbandoned && most(c.Abandoned))
}
