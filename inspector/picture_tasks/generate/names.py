"""Given names from many languages, short enough to fit in a node. None begins with I, which looks like l."""

_NAMES = """
Abby Abe Abel Ada Adam Aden Adi Aida Aiko Ajay Aki Alan Alba Aldo Alec Alex Ali Alma Amal Amir Amos Amy Ana
Andy Anil Ann Anya Ari Arlo Arne Arun Asa Asha Ava Avi Axel Aya Ayla Aziz Bao Bart Bea Bela Ben Bert Bess
Beth Bo Bob Bodo Brad Bram Bree Burt Cai Cal Cara Carl Cass Cato Cem Chad Chen Cho Cleo Cody Cole Cora Cruz
Cy Dag Dale Dan Dana Dara Dave Dean Deb Dee Dev Dex Dina Dion Dirk Dom Don Dora Doug Drew Earl Ebba Ed Eda
Eden Edna Efe Egon Eli Ella Elsa Emil Emre Enid Enzo Eric Erin Esa Esme Eva Eve Ezra Fay Femi Fern Finn Flo
Fran Fred Gabe Gael Gary Gene Gia Gil Gina Glen Greg Gus Guy Gwen Hal Hana Hank Hans Hao Hari Hedy Hiro
Hoa Hope Hua Hugh Hugo Jack Jade Jae Jake Jan Jana Jay Jean Jed Jeff Jen Jess Jia Jim Jin Jo Joan Jody Joe
Joel Jon Jose Joy Juan Jude Jun June Kai Kara Karl Kate Kay Ken Kent Kim Kip Kira Kit Kofi Kurt Kyle Lana
Lara Lars Lea Leah Lee Leif Lena Leo Leon Levi Lex Liam Lin Lisa Liv Liz Lois Lola Lou Luca Lucy Luis Luke
Luna Luz Lyn Mae Mai Mara Mark Mary Matt Max Maya Meg Mei Mel Mia Mika Milo Min Mira Mo Mona Nash Nat Ned
Neil Nia Nick Nico Nils Nina Noa Noah Noel Noor Nora Nur Oda Odin Olaf Ole Olga Omar Ona Oren Otis Otto Owen
Oz Pam Pat Paul Paz Peg Per Pete Phil Pia Pip Rae Rafa Raj Raul Ravi Ray Remy Ren Rex Rhea Rhys Rick Rio Rita
Rob Rolf Ron Rory Rosa Ross Roy Ruby Rudy Rui Ruth Ryan Ryo Said Sam Sana Sara Sean Seth Shay Sid Skye Sol
Sora Stan Sue Suki Sven Tad Tao Tara Ted Teo Tess Thea Theo Tia Tim Tina Toby Todd Tom Tony Tove Troy Ty Udo
Ugo Ulf Uma Una Uri Ute Val Vera Vic Vito Wade Walt Wei Wes Wren Xena Xia Yan Yara Yoko Yuki Yuri Yves Zack
Zane Zara Zeke Zia Zoe Zora
"""
NAMES = tuple(_NAMES.split())
