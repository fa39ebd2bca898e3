package mysql

import (
	"context"
	"errors"
	"math"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// ListStranded returns the connections of these users that have no access left: none at all, or none on
// their current database if that is within the target. The server lets them keep what they had.
func (c *Client) ListStranded(ctx context.Context, target Target, users []Account) ([]uint64, error) {
	sessions, err := c.sessionsOf(ctx, users)
	if err != nil {
		return nil, err
	}
	var stranded []uint64
	for _, user := range users {
		if len(sessions[user]) == 0 {
			continue
		}
		left, err := c.reachableGrants(ctx, user)
		if err != nil {
			return nil, err
		}
		for _, open := range sessions[user] {
			if c.Server().isStranded(open, target, left) {
				stranded = append(stranded, open.id)
			}
		}
	}
	return stranded, nil
}

// ListSessions returns the connections that may be logged in to a user's account.
func (c *Client) ListSessions(ctx context.Context, user Account) ([]uint64, error) {
	sessions, err := c.sessionsOf(ctx, []Account{user})
	return idsOf(sessions[user]), err
}

func (c *Client) sessionsOf(ctx context.Context, users []Account) (map[Account][]session, error) {
	byAccount := map[Account][]session{}
	if len(users) == 0 {
		return byAccount, nil
	}
	sessions, err := c.sessions(ctx, "CAST(USER AS BINARY) IN "+namesOf(users))
	if err != nil {
		return nil, err
	}
	byName := map[string][]session{}
	for _, open := range sessions {
		byName[open.user] = append(byName[open.user], open)
	}
	for _, user := range users {
		if len(byName[user.Name]) == 0 {
			continue
		}
		namesakes, err := client.Collect(lookup(ctx, c,
			"SELECT Host FROM "+c.Server().accountTable()+" WHERE User = "+literal(user.Name), scanValue[string]))
		if err != nil {
			return nil, err
		}
		byAccount[user] = slices.DeleteFunc(slices.Clone(byName[user.Name]), func(open session) bool {
			return !mayBeLoggedInAt(open.host, user.Host, namesakes)
		})
	}
	return byAccount, nil
}

// reachableGrants returns the grants of a user and of every role that it could activate. A dropped user has none.
func (c *Client) reachableGrants(ctx context.Context, user Account) (grants []Grant, err error) {
	accounts := []Account{user}
	if c.Server().MariaDB {
		accounts = append(accounts, RoleAccount("PUBLIC"))
	}
	for i := 0; i < len(accounts); i++ {
		held, err := c.findRights(ctx, accounts[i])
		switch absent := errors.Is(err, client.ErrNotFound); {
		case absent && i == 0:
			return nil, nil
		case absent:
			continue
		case err != nil:
			return nil, err
		}
		grants = append(grants, slices.DeleteFunc(held.grants, Grant.IsEmpty)...)
		roles, err := c.rolesOf(ctx, accounts[i])
		if err != nil {
			return nil, err
		}
		accounts = append(accounts, client.Without(roles, accounts)...)
	}
	return grants, nil
}

func (s *Server) isStranded(open session, revoked Target, left []Grant) bool {
	if open.database == "" || open.database == "information_schema" || !s.takesIn(revoked, open.database) {
		return len(left) == 0
	}
	onDatabases := func(privilege Privilege) bool { return LevelDatabase.allows(privilege.Name) }
	return !slices.ContainsFunc(left, func(grant Grant) bool {
		return s.takesIn(grant.Target, open.database) && slices.ContainsFunc(grant.Privileges, onDatabases)
	})
}

// takesIn reports whether a target is a database, a part of it, or something that covers it.
func (s *Server) takesIn(target Target, database string) bool {
	target, database = s.FoldTarget(target), s.FoldName(database)
	return target.Level() == LevelGlobal || target.Database == database ||
		target.Pattern != "" && patternMatches(target.Pattern, database)
}

// mayBeLoggedInAt reports whether a connection from a client's host may have matched a user's
// account at own. It did not if the server prefers one of the user's other hosts that matches.
func mayBeLoggedInAt(from, own string, hosts []string) bool {
	others := client.Without(hosts, []string{own, ""})
	matches := func(host string) bool { return hostMatches(host, from) }
	if matches(own) {
		preferred := func(other string) bool { return matches(other) && precision(other) > precision(own) }
		return !slices.ContainsFunc(others, preferred)
	}
	// The server shows a name where it has found one, which hides the address that own may have matched.
	_, notAddress := netip.ParseAddr(from)
	return len(others) == 0 || notAddress != nil && from != "localhost" && strings.Trim(own, "0123456789.:/%_") == "" &&
		!slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(other, from) })
}

// hostMatches reports whether an account's host, which may be a pattern or a network, takes in a client's.
func hostMatches(host, from string) bool {
	if from = strings.ToLower(from); from == "localhost" && (hostMatches(host, "127.0.0.1") || hostMatches(host, "::1")) {
		return true
	}
	base, mask, isNetwork := strings.Cut(host, "/")
	if !isNetwork {
		return patternMatches(host, from)
	}
	if _, network, err := net.ParseCIDR(host); err == nil {
		return network.Contains(net.ParseIP(from))
	}
	network := net.IPNet{IP: net.ParseIP(base), Mask: net.IPMask(net.ParseIP(mask).To4())}
	return net.ParseIP(from) != nil && network.Contains(net.ParseIP(from))
}

// precision ranks hosts as the server does: the later the first wildcard, the sooner it is tried.
func precision(host string) int {
	if wildcard := strings.IndexAny(host, "%_"); wildcard >= 0 {
		return wildcard
	}
	return math.MaxInt
}
