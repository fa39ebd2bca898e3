package valkey

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"strings"
)

// info holds the fields of an INFO reply.
type info map[string]string

func (c *Client) info(ctx context.Context, address string, sections ...string) (info, error) {
	answer, err := c.do(ctx, endpoint{address: address}, append(command{"INFO"}, sections...)...)
	if err != nil {
		return nil, err
	}
	return answer.info()
}

func (r *reply) info() (info, error) {
	text, err := r.ToString()
	return parseFields(text, "\n", ":"), cmp.Or(r.err, err)
}

func parseFields(text, between, within string) map[string]string {
	fields := map[string]string{}
	for field := range strings.SplitSeq(text, between) {
		if name, value, ok := strings.Cut(strings.TrimSpace(field), within); ok {
			fields[name] = value
		}
	}
	return fields
}

// number is zero for a field that the server does not report.
func (i info) number(name string) int64 {
	number, _ := strconv.ParseInt(i[name], 10, 64)
	return number
}

func (i info) mode() string {
	return cmp.Or(i["server_mode"], i["redis_mode"], ModeStandalone)
}

func (i info) isPrimary() bool {
	return i["role"] == "master"
}

// replicas returns the addresses of those that are connected now.
func (i info) replicas() []string {
	var addresses []string
	for index := range i.number("connected_slaves") {
		// A backup tool that reads the replication stream listens on no port.
		fields := parseFields(i["slave"+strconv.FormatInt(index, 10)], ",", "=")
		if fields["ip"] != "" && fields["port"] != "0" {
			addresses = append(addresses, net.JoinHostPort(fields["ip"], fields["port"]))
		}
	}
	return addresses
}

// follows reports whether this node replicates the other.
func (i info) follows(primary info) bool {
	if i.isPrimary() {
		return false
	}
	if i["master_link_status"] != "up" && i["master_port"] == primary["tcp_port"] &&
		primary.number("connected_slaves") > 0 {
		// Until its first copy is complete, a replica has a history of its own.
		return true
	}
	return i["master_replid"] == primary["master_replid"] || i["master_replid"] == primary["master_replid2"]
}

// keyspaces reads fields such as "db0:keys=3,expires=0".
func (i info) keyspaces(address string) []keyspace {
	var spaces []keyspace
	for name, value := range i {
		if database, err := strconv.Atoi(strings.TrimPrefix(name, "db")); err == nil {
			counts, at := info(parseFields(value, ",", "=")), endpoint{address: address, database: database}
			spaces = append(spaces, keyspace{endpoint: at, keys: counts.number("keys"), expiring: counts.number("expires")})
		}
	}
	slices.SortFunc(spaces, func(a, b keyspace) int { return cmp.Compare(a.database, b.database) })
	return spaces
}
