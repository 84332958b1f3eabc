package main

import "errors"

func serve(string) error { return errors.New("a browser cannot host") }
