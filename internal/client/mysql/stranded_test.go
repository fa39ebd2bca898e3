package mysql

import "testing"

func TestMayBeLoggedInAt(t *testing.T) {
	for _, test := range []struct {
		from, own string
		hosts     []string
		want      bool
	}{
		{"web1", "10.%", nil, true},
		{"10.0.0.7", "%", []string{"10.1.%"}, true},
		{"10.0.0.7", "%", []string{"10.0.%"}, false},
		{"10.0.0.7", "10.0.%", []string{"%"}, true},
		{"10.0.0.7", "10.1.%", []string{"%"}, false},
		{"10.0.0.7", "10.0.0.0/255.255.0.0", []string{"%"}, true},
		{"10.0.0.7", "10.1.0.0/16", []string{"%"}, false},
		{"localhost", "127.0.0.1", []string{"%"}, true},
		{"localhost", "10.%", []string{"%"}, false},
		{"web1", "10.%", []string{"%"}, true},
		{"web1", "10.%", []string{"web1"}, false},
		{"web1", "web2", []string{"%"}, false},
	} {
		if got := mayBeLoggedInAt(test.from, test.own, test.hosts); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
