module trmark

go 1.17
