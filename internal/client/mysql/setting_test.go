package mysql

import (
	"testing"
)

func TestCanonicalSetting(t *testing.T) {
	for value, want := range map[string]string{
		"off": "0", "True": "1", "0.500000": "0.5", "16m": "16777216", "-1": "-1", "010": "10",
		"18446744073709551615": "18446744073709551615", "+01:00": "+01:00", "/Var/Log": "/Var/Log", "": "",
	} {
		if got := CanonicalSetting(value); got != want {
			t.Errorf("%q gives %q, want %q", value, got, want)
		}
	}
}

func TestKeeps(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"5000000", "4999168"}: true, {"40000000", "67108864"}: true, {"0.12345678", "0.123457"}: true,
		{"1", "ON"}: true, {"3", "ON"}: true, {"1", "STATEMENT"}: true, {"64M", "67108864"}: true,
		{"0", "1"}: false, {"50000", "20000"}: false, {"ON", "OFF"}: false, {"5", "0"}: false,
		{"95", "90.000000"}: false, {"91", "90.000000"}: false, {"0", "1024"}: false,
	} {
		if got := keeps(pair[0], pair[1]); got != want {
			t.Errorf("%s shown as %s: got %t", pair[0], pair[1], got)
		}
	}
}
